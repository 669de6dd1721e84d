"""A `Spec` is built into a `Figure` of values, which is drawn for a page or for paper."""
