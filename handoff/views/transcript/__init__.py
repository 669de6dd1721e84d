"""One chain, read in full."""
