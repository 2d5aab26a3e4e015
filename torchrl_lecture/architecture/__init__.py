"""From a configuration to features and networks, for training and for loading alike."""
