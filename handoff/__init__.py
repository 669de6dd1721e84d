"""Handoff dashboard. `Recorder`, `score` and `Client` are its interface for Python programs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
__all__ = ["Client", "HandoffError", "Recorder", "score"]

if TYPE_CHECKING:
    from handoff.python.client import Client, HandoffError
    from handoff.python.frames import score
    from handoff.python.recorder import Recorder

_MODULES = {"Client": "client", "HandoffError": "client", "Recorder": "recorder", "score": "frames"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command starts at once."""
    if name not in _MODULES:
        raise AttributeError(f"module 'handoff' has no attribute {name!r}")
    return getattr(import_module(f"handoff.python.{_MODULES[name]}"), name)
