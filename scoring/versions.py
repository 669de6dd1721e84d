"""An experiment's check can differ between chains.

Its `where` names the chains that it is for. `otherwise` lists earlier versions for the other
chains, newest first. A version with a `where` and no rule leaves those chains their own check.
`off` drops a chain's own check, and `amend` changes only what it gives of that check: with
`of_type`, only where its rule is of that type.
"""

from dataclasses import replace
from typing import Any

from scoring.records import Chain, Check
from scoring.rules.table import kind_of
from scoring.values import as_name

Where = dict[str, Any]
FLAGS = ("off", "amend")
UNREADABLE = '`where` must be like {"condition": ["summary"]}, and `otherwise` a list of checks'


def is_readable(check: Check) -> bool:
    earlier = check.extra.get("otherwise") or []
    return isinstance(earlier, list) and all(
        isinstance(version, dict)
        and isinstance(version.get("where") or {}, dict)
        and isinstance(version.get("rule") or {}, dict)
        for version in [check.extra, *earlier]
    )


def for_chain(check: Check, chain: Chain) -> Check | None:
    """The version that holds for the chain, if any does."""
    if not check.extra.get("where") or not is_readable(check):
        return check
    levels = levels_of(chain)
    earlier = (
        Check(check.name, v.get("rule"), as_name(v.get("stage")), bool(v.get("carried")), None, v)
        for v in check.extra.get("otherwise") or []
    )
    for version in (check, *earlier):
        if matches(version.extra.get("where") or {}, levels):
            return version if version.rule or any(map(version.extra.get, FLAGS)) else None
    return None


def amended(own: Check, change: Check) -> Check:
    if change.extra.get("of_type") not in (None, kind_of(own.rule or {})):
        return own
    rule = amended_rule(own.rule or {}, change.rule or {})
    stage, carried = change.stage or own.stage, change.carried or own.carried
    return replace(own, rule=rule or None, stage=stage, carried=carried)


def amended_rule(own: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """An option that is given replaces the chain's own, in whichever way that was written."""
    own_paths, paths = paths_of(own), paths_of(given)
    replaced = {*given, *paths}
    if replaced & {"value", "values"}:
        replaced |= {"value", "values"}
    kept = {option: path for option, path in own_paths.items() if option not in replaced}
    rule = {k: v for k, v in own.items() if k != "from" and k not in replaced} | given
    return rule | {"from": kept | paths} if kept else rule


def paths_of(rule: dict[str, Any]) -> dict[str, Any]:
    return rule["from"] if isinstance(rule.get("from"), dict) else {}


def levels_of(chain: Chain) -> dict[str, Any]:
    return {"task": chain.task, "repeat": chain.repeat, "id": chain.id} | chain.all_factors()


def matches(where: Where, levels: dict[str, Any]) -> bool:
    """Levels of one factor are alternatives. An empty one is for chains that have no value."""
    return all(as_name(levels.get(name)) in map(as_name, listed(v)) for name, v in where.items())


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
