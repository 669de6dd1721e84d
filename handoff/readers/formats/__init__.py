"""Readers for the logs of other evaluation and tracing tools, listed in `handoff.readers.table`."""
