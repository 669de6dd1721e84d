"""An experiment's overview, chains and settings."""
