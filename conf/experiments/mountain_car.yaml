title: MountainCar's cost-to-go, by SARSA(λ) on tiles
shared: algo=sarsa env=mountain_car algo.lr=0.02
jobs: {early: episodes=5, middle: episodes=50, late: episodes=9000}
panels:
  - {kind: cost, jobs: [early], axes: {title: after 5 episodes, xlabel: position, ylabel: velocity}}
  - {kind: cost, jobs: [middle], axes: {title: after 50, xlabel: position, ylabel: velocity}}
  - {kind: cost, jobs: [late], axes: {title: "after 9,000", xlabel: position, ylabel: velocity}}
