"""The textbook's experiments: each is a file in conf/experiments, and gives one figure."""
