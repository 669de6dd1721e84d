"""Mappings: JSON that says how to read chains out of files of any other shape."""

from handoff.readers.mapping.language import InvalidMapping, load_mapping

__all__ = ["InvalidMapping", "load_mapping"]
