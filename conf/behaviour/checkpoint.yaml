# A trained agent, from the run folder behaviour.path
path: null
run: 0
checkpoint: final
epsilon: 0.0
