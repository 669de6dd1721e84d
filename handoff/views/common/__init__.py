"""What the pages of an experiment share."""
