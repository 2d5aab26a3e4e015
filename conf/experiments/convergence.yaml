title: When does it converge? Theory in bold, then what a run did
jobs:
  5-state walk, MC: algo=mc env=random_walk_5
  1000-state walk, MC: algo=mc env=random_walk_1000
  spiral, MC: algo=mc env=spiral steps=8192
  5-state walk: algo=td env=random_walk_5
  off-policy walk: algo=td env=random_walk_off_policy
  1000-state walk: algo=td env=random_walk_1000
  Baird: algo=td env=baird
  spiral: algo=td env=spiral
  19-state walk, λ = 0.8: algo=td env=random_walk_19 algo.lam=0.8
  1000-state walk, λ = 0.9: algo=td env=random_walk_1000 algo.lam=0.9
  Baird, λ = 0.5: algo=td env=baird algo.lam=0.5 algo.expected=true algo.lr=0.1
  spiral, λ = 0.5: algo=td env=spiral algo.lam=0.5 algo.lr=0.03
  A-split, two samples: algo=msbe env=a_split
  A-split, one sample: algo=residual env=a_split
  Baird, TDC: algo=tdc env=baird
  spiral, two samples: algo=msbe env=spiral algo.lr=0.03 steps=3000
  4-state chain: >-
    algo=mc env=chain_walk env.stop=0.1 env.exploring_starts=true gamma=1 episodes=5000
    algo.lr=0.01 algo.epsilon=0.5 algo.epsilon_decay=1
  short corridor: >-
    algo=mc env=short_corridor algo.lr=0.001 steps=400000 checkpoint.every=5000 checkpoint.keep=80
  corridor, network: >-
    algo=mc env=short_corridor model=mlp model.hidden=[8] optimizer=sgd algo.lr=0.01 algo.batch=64
    steps=80000 checkpoint.every=1000 checkpoint.keep=80
  cliff, fixed ε: algo=sarsa env=cliff algo.lr=0.05 episodes=20000
  aliased fork: algo=sarsa env=aliased_fork checkpoint.every=1500 checkpoint.keep=80
  spiral, SARSA: algo=sarsa env=spiral policy=none algo.lr=0.03 eval.episodes=0
  cliff: algo=q_learning env=cliff
  Baird, Q-learning: algo=q_learning env=baird policy=none steps=200000 eval.episodes=0
  spiral, Q-learning: algo=q_learning env=spiral policy=none algo.lr=0.03 eval.episodes=0
  control ring: algo=msbe env=control_ring policy=none behaviour=random steps=2e7 algo.lr=0.05 algo.lr_decay=1
  two minima, from 2: algo=msbe env=two_minima model.init=2 algo.lr=0.001
  two minima, from −2: algo=msbe env=two_minima model.init=-2 algo.lr=0.001
  spiral, control: algo=msbe env=spiral policy=none algo.lr=0.03 steps=3000 eval.episodes=0
# Each cell: the verdict, its terms, and the jobs with what to show of each.
cells:
  Prediction, Monte Carlo:
    - [converges, to the true values, ["5-state walk, MC", error/value]]
    - [converges, to the least value error (0.054), ["1000-state walk, MC", error/value]]
    - [local, a stationary point only, ["spiral, MC", error/value]]
  Prediction, TD(0):
    - [converges, also off-policy with ρ, [5-state walk, error/value], [off-policy walk, error/value]]
    - [converges, on-policy only (0.117), [1000-state walk, error/value], [Baird, error/value]]
    - [no guarantee, can diverge on-policy, [spiral, error/value]]
  Prediction, TD(λ):
    - [converges, on-policy, ["19-state walk, λ = 0.8", error/value]]
    - - converges
      - on-policy only (0.056)
      - ["1000-state walk, λ = 0.9", error/value]
      - ["Baird, λ = 0.5", error/value]
    - [no guarantee, can diverge for λ < 1, ["spiral, λ = 0.5", error/value]]
  Prediction, gradient TD:
    - - converges
      - but one sample settles on wrong values (0.177)
      - ["A-split, two samples", error/value]
      - ["A-split, one sample", error/value]
    - [converges, also off-policy; the limit depends on the variant, ["Baird, TDC", error/projected_bellman]]
    - [local, a stationary point with double sampling, ["spiral, two samples", error/value]]
  Control, Monte Carlo:
    - [converges, with fading exploration; not proved in general, [4-state chain, eval/gap]]
    - [bounded, the policy can flip for ever, [short corridor, flips]]
    - [no guarantee, expect flipping and not blow-up, ["corridor, network", flips]]
  Control, SARSA:
    - [converges, to the best ε-greedy policy unless ε fades (−20.7), ["cliff, fixed ε", train/return]]
    - [bounded, but it can chatter, [aliased fork, flips]]
    - [no guarantee, can diverge, ["spiral, SARSA", value]]
  Control, Q-learning:
    - [converges, to the optimal policy (−13), [cliff, eval/exact_return]]
    - [no guarantee, can diverge, ["Baird, Q-learning", value]]
    - [no guarantee, can diverge, ["spiral, Q-learning", value]]
  Control, gradient:
    - [converges, to Q* with double sampling, [control ring, eval/gap]]
    - - local
      - a local minimum only (1.022 or 0.470)
      - ["two minima, from 2", value]
      - ["two minima, from −2", value]
    - [local, a stationary point with double sampling, ["spiral, control", value]]
