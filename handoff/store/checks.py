"""An experiment's own checks, and the changes that users make to them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from handoff.errors import BadQuery
from scoring.overrides import FLAGS, UNREADABLE, Override, Where, dump_overrides, parse_overrides
from scoring.rules.table import fault_of
from scoring.values import InvalidValue, Json, as_verdict, excerpt, to_json


@dataclass(frozen=True)
class Revision:
    """What a rescore changes. Chains outside `where` keep their checks and verdicts."""

    checks: list[Override] = field(default_factory=list)
    where: Where = field(default_factory=dict)
    remove: Sequence[str] = ()
    reset: bool = False

    @classmethod
    def from_json(cls, data: Json) -> "Revision":
        return replace(cls(**data), checks=parse_overrides(data["checks"]))

    def as_json(self) -> Json:
        return asdict(self) | {"checks": dump_overrides(self.checks)}

    def applied_to(self, existing: list[Override]) -> list[Override]:
        """Raises BadQuery for a change that cannot be made."""
        for name in self.remove:
            if all(check.name != name for check in existing):
                raise BadQuery(f"The experiment has no check “{name}” of its own to remove.")
        if "outcome" in self.where and (self.checks or self.remove or (self.reset and existing)):
            raise BadQuery("Checks cannot depend on `outcome`; filter by factors to change them.")
        try:
            # As they will be read from the store, which holds them to the limits of the format.
            return parse_overrides(dump_overrides(self.layered_on(existing)))
        except InvalidValue as error:
            raise BadQuery(str(error)) from None

    def layered_on(self, existing: list[Override]) -> list[Override]:
        by_name = {check.name: list(check.versions()) for check in existing}
        undone = map(Override, by_name if self.reset else self.remove)
        for check in [*undone, *self.checks]:
            newer = [_within(version, self.where) for version in check.versions()]
            older = [version for version in by_name.get(check.name, []) if version.is_readable]
            by_name[check.name] = [*filter(None, newer), *older]
        return list(filter(None, map(_joined, by_name.values())))

    def faults(self) -> list[str]:
        """Of rules that can decide no chain."""
        return [
            f"The check “{check.name}” cannot be scored: {fault}."
            for check in self.checks
            if check.rule and not check.amend and (fault := fault_of(check.rule))
        ]


def read_checks(given: Any) -> list[Override]:
    """Checks as a user hands them in. Raises BadQuery for one that could do nothing."""
    try:
        checks = parse_overrides(given)
        for version in (each for check in checks for each in (check, *check.otherwise)):
            version.claimed = None
            for flag in FLAGS:
                if as_verdict(version.extra.pop(flag, None), f"{version.name}.{flag}"):
                    setattr(version, flag, True)
    except InvalidValue as error:
        raise BadQuery(str(error)) from None
    for check in checks:
        if not check.is_readable:
            raise BadQuery(f"In the check “{check.name}”, {UNREADABLE}.")
        if not any(version.has_effect for version in check.versions()):
            raise BadQuery(f"The check “{check.name}” has no `rule`.")
    return checks


def versions_within(check: Override, where: Where) -> tuple[list[Override], Override | None]:
    """The versions for some of the chains in `where`, and that for all the rest, if it has one."""
    partial: list[Override] = []
    for version in check.versions():
        if _covers(version.where, where):
            return partial, version if version.has_effect else None
        if _within(version, where):
            partial.append(version)
    return partial, None


def differences(before: list[Override], after: list[Override]) -> Iterator[tuple[str, str]]:
    """What was done to each check, by its name."""
    old, new = ({check.name: check for check in checks} for checks in (before, after))
    for name in old | new:
        if name not in new:
            yield "removed", name
        elif new[name] != old.get(name):
            yield "turned off" if new[name].off else "changed" if name in old else "set", name


def rule_in_words(rule: Json) -> str:
    main = [name for name in ("value", "values", "pattern") if name in rule]
    others = [name for name in rule if name not in ("type", *main)]
    options = [
        f"{name} " * (name in others) + excerpt(to_json(rule[name])) for name in main + others
    ]
    return f"{rule.get('type', '')} {', '.join(options)}".strip()


def _within(version: Override, where: Where) -> Override | None:
    """The version for only those of its chains that are within `where`, if any can be."""
    own = version.where
    narrowed = own | {
        name: [level for level in levels if level in own.get(name, levels)]
        for name, levels in where.items()
    }
    return replace(version, where=narrowed) if all(narrowed.values()) else None


def _joined(layers: list[Override]) -> Override | None:
    """One check, without the versions that newer ones hide."""
    kept: list[Override] = []
    for layer in layers:
        if not any(_covers(newer.where, layer.where) for newer in kept):
            kept.append(layer)
    while kept and not kept[-1].has_effect:
        kept.pop()
    return replace(kept[0], otherwise=kept[1:]) if kept else None


def _covers(wide: Where, narrow: Where) -> bool:
    return all(name in narrow and set(narrow[name]) <= set(wide[name]) for name in wide)
