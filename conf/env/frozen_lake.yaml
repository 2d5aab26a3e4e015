# Gymnasium's FrozenLake-v1
defaults: [gym, _self_]
id: FrozenLake-v1
