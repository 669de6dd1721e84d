"""Uploads, and the mapping editor."""
