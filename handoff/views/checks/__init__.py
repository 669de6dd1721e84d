"""The Checks and Claims tabs."""
