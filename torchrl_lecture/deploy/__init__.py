"""Using a trained agent: scoring it on fresh episodes, filming it, and exporting it."""
