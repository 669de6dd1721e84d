"""The audit track: score a three-way-match episode, and run the environment that records one."""
