"""People's notes and verdicts."""
