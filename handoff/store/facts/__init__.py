"""Followed facts in the database: a template for each experiment, and segments of columns."""
