"""From what a user typed to a complete, checked configuration. Hydra is used only here."""
