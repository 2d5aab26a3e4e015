"""The one trainer, and all that touches time, files or the terminal."""
