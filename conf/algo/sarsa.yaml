# Another name for td
defaults: [td, _self_]
