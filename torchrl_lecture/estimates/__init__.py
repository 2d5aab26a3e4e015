"""What a policy is worth according to a log, and how far that can be trusted."""
