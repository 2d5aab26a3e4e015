# Gymnasium's Taxi-v4
defaults: [gym, _self_]
id: Taxi-v4
