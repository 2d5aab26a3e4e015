"""From a checked configuration to the objects of a job. What makes no sense is refused here."""
