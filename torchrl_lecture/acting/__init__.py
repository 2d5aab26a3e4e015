"""Policies meeting environments. Both engines and every learner act through these kernels."""
