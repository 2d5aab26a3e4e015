"""The `torchrl-lecture` command."""
