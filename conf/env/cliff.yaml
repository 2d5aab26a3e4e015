# Gymnasium's CliffWalking-v1
defaults: [gym, _self_]
id: CliffWalking-v1
