"""Where facts go from hop to hop."""
