"""The orchestration and audit tracks, hosted live."""
