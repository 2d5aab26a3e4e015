# GTD2: primal-dual with a linear second network
defaults: [primal_dual, _self_]
dual: linear
