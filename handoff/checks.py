"""An experiment's own checks, as users hand them in."""

from typing import Any

from handoff.errors import BadQuery
from scoring.format import dump, parse_checks
from scoring.values import InvalidValue


def merged(existing: list[dict[str, Any]], given: Any) -> list[dict[str, Any]]:
    """`given` adds to, or by name replaces, the existing checks."""
    try:
        checks = parse_checks(given)
    except InvalidValue as error:
        raise BadQuery(str(error)) from None
    for check in checks:
        if check.rule is None:
            raise BadQuery(f"The check “{check.name}” has no `rule`.")
    by_name = {check["name"]: check for check in existing}
    return list((by_name | {check.name: dump(check) for check in checks}).values())
