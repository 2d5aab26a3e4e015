like: random_walk_5
