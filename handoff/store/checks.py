"""An experiment's own checks, and the changes that users make to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from handoff.errors import BadQuery
from scoring import versions
from scoring.format import dump, parse_checks
from scoring.rules.table import fault_of
from scoring.values import InvalidValue, as_name, as_verdict, excerpt, to_json

Json = dict[str, Any]
Where = dict[str, list[str]]


@dataclass(frozen=True)
class Revision:
    """What a rescore changes. Chains outside `where` keep their checks and verdicts."""

    checks: list[Json] = field(default_factory=list)
    where: Where = field(default_factory=dict)
    remove: Sequence[str] = ()
    reset: bool = False

    def applied_to(self, existing: list[Json]) -> list[Json]:
        """Raises BadQuery for a change that cannot be made."""
        for name in self.remove:
            if all(check["name"] != name for check in existing):
                raise BadQuery(f"The experiment has no check “{name}” of its own to remove.")
        if "outcome" in self.where and (self.checks or self.remove or (self.reset and existing)):
            raise BadQuery("Checks cannot depend on `outcome`; filter by factors to change them.")
        revised = self.layered_on(existing)
        read_checks(revised, strict=False)
        return revised

    def layered_on(self, existing: list[Json]) -> list[Json]:
        by_name = {check["name"]: versions_of(check) for check in existing}
        changes = [{"name": name} for name in (by_name if self.reset else self.remove)]
        for check in changes + self.checks:
            newer = [_within(version, self.where) for version in versions_of(check)]
            by_name[check["name"]] = [*filter(None, newer), *by_name.get(check["name"], [])]
        return list(filter(None, map(_joined, by_name.values())))

    def faults(self) -> list[str]:
        """Of rules that can decide no chain."""
        return [
            f"The check “{check['name']}” cannot be scored: {fault}."
            for check in self.checks
            if check.get("rule") and not check.get("amend") and (fault := fault_of(check["rule"]))
        ]


def read_checks(given: Any, strict: bool = True) -> list[Json]:
    """Checks as a user hands them in, in the form that is stored."""
    try:
        checks = parse_checks(given)
        for check in checks if strict else ():
            check.claimed = None
            for flag in versions.FLAGS:
                if as_verdict(check.extra.pop(flag, None), f"{check.name}.{flag}"):
                    check.extra[flag] = True
            if not versions.is_readable(check):
                raise BadQuery(f"In the check “{check.name}”, {versions.UNREADABLE}.")
            if not any(map(_has_effect, versions_of(dump(check)))):
                raise BadQuery(f"The check “{check.name}” has no `rule`.")
    except InvalidValue as error:
        raise BadQuery(str(error)) from None
    return [dump(check) for check in checks]


def versions_of(check: Json) -> list[Json]:
    """Newest first, each with the check's name and a `where` that may be empty."""
    if not versions.is_readable(parse_checks([check])[0]):
        return [check | {"where": {}, "otherwise": None}]
    return [
        {key: value for key, value in version.items() if key != "otherwise"}
        | {"name": check["name"], "where": _levels(version.get("where") or {})}
        for version in [check, *(check.get("otherwise") or [])]
    ]


def versions_within(check: Json, where: Where) -> tuple[list[Json], Json | None]:
    """The versions for some of the chains in `where`, and that for all the rest, if it has one."""
    partial: list[Json] = []
    for version in versions_of(check):
        if _covers(version["where"], where):
            return partial, version if _has_effect(version) else None
        if _within(version, where):
            partial.append(version)
    return partial, None


def differences(before: list[Json], after: list[Json]) -> Iterator[tuple[str, str]]:
    """What was done to each check, by its name."""
    old, new = ({check["name"]: check for check in checks} for checks in (before, after))
    for name in old | new:
        if name not in new:
            yield "removed", name
        elif new[name] != old.get(name):
            yield (
                "turned off" if new[name].get("off") else "changed" if name in old else "set",
                name,
            )


def rule_in_words(rule: Json) -> str:
    main = [name for name in ("value", "values", "pattern") if name in rule]
    others = [name for name in rule if name not in ("type", *main)]
    options = [
        f"{name} " * (name in others) + excerpt(to_json(rule[name])) for name in main + others
    ]
    return f"{rule.get('type', '')} {', '.join(options)}".strip()


def _levels(where: Json) -> Where:
    return {
        name: [as_name(level) or "" for level in versions.listed(levels)]
        for name, levels in where.items()
    }


def _within(version: Json, where: Where) -> Json | None:
    """The version for only those of its chains that are within `where`, if any can be."""
    own = version["where"]
    narrowed = own | {
        name: [level for level in levels if level in own.get(name, levels)]
        for name, levels in where.items()
    }
    return version | {"where": narrowed} if all(narrowed.values()) else None


def _joined(layers: list[Json]) -> Json | None:
    """One check, without the versions that newer ones hide."""
    kept: list[Json] = []
    for layer in layers:
        if not any(_covers(newer["where"], layer["where"]) for newer in kept):
            kept.append(layer)
    while kept and not _has_effect(kept[-1]):
        kept.pop()
    if not kept:
        return None
    first, *rest = ({k: v for k, v in layer.items() if v not in ({}, None)} for layer in kept)
    return first | ({"otherwise": rest} if rest else {})


def _covers(wide: Where, narrow: Where) -> bool:
    return all(name in narrow and set(narrow[name]) <= set(wide[name]) for name in wide)


def _has_effect(version: Json) -> bool:
    return any(version.get(key) for key in ("rule", *versions.FLAGS))
