"""How experience becomes updates. A learner knows nothing of files, the clock or the terminal."""
