"""Bytes to records. `handoff.readers.reading.read` is the way in; nothing here uses Django."""
