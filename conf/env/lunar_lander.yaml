# Gymnasium's LunarLander-v3; needs the box2d extra
defaults: [gym, _self_]
id: LunarLander-v3
