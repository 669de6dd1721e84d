"""Findings: what was on view, pinned with a sentence."""
