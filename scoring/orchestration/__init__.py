"""The orchestration track: `score` grades a run, and `floor` issues and plays live ones."""
