"""Multiruns: one job for each combination of values, here or on a cluster."""
