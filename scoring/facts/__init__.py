"""Facts found in a chain by themselves, and followed through it by value."""
