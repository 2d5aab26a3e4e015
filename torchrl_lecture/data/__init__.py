"""Experience: transitions as arrays, batches as tensors, and returns."""
