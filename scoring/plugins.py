"""What installed packages add through entry points. Nothing is looked up until it is needed."""

import logging
from functools import cache
from typing import Any

from scoring.values import excerpt, storable

logger = logging.getLogger(__name__)


@cache
def load(group: str, kind: type) -> tuple[dict[str, Any], dict[str, str]]:
    """The group's plug-ins by name, and for each that cannot be used, the reason."""
    from importlib.metadata import entry_points

    working, broken = {}, {}
    for point in entry_points(group=group):
        name = point.name.lower()
        try:
            plugin = point.load()
            if not isinstance(plugin, kind):
                raise TypeError(f"{point.value} is not a {kind.__module__}.{kind.__name__}")
            working[name] = plugin
        except (Exception, SystemExit) as error:
            broken[name] = failure(name, error)
            logger.warning("%s: %s", group, broken[name])
    return working, broken


def failure(name: str, error: BaseException) -> str:
    cause = excerpt(f"{type(error).__name__}: {error}", 200)
    return storable(f"the plug-in “{name}” failed: {cause}")
