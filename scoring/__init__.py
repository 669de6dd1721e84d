"""Records, rules and statistics. Pure Python: nothing here knows of Django or files."""
