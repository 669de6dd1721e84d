"""What notebooks and experiment scripts import from `handoff`. None of it needs a store."""
