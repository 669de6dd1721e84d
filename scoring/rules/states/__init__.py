"""The `states` rule: whether a text says something, in any words."""
