"""Facts found in a chain by themselves, and followed through it by value."""

# Raised whenever a chain's result may differ, so that stored facts are worked out again.
VERSION = 10
