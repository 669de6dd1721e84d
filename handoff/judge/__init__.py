"""The model that grades what no rule can."""
