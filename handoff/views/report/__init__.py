"""The offline report: a page made of the other pages' sections."""
