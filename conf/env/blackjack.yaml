# Gymnasium's Blackjack-v1
defaults: [gym, _self_]
id: Blackjack-v1
