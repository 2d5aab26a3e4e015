"""Hydra configuration, which a wheel carries inside the package."""
