"""The two agent tracks."""
