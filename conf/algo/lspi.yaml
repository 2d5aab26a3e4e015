# Another name for lstd
defaults: [lstd, _self_]
