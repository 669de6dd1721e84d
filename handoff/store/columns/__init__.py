"""A run's verdicts as compact columns: a copy of its rows, which can always be made again."""
