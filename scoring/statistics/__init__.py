"""Intervals, tests and their wording. The task is the unit throughout."""
