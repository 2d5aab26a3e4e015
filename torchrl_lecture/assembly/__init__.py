"""From a checked configuration to the objects of a job. Pairs that make no sense are refused here."""
