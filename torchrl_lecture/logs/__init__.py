"""Logged transitions: from a file to a Problem that plays them back to any learner."""
