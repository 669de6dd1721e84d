"""An experiment's checks, which add to a chain's own or by name replace, amend or drop them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from scoring.format import dump, parse_checks
from scoring.records import Chain, Check
from scoring.rules.table import kind_of
from scoring.values import InvalidValue, as_name

Where = dict[str, list[str]]
FLAGS = ("off", "amend")
UNREADABLE = '`where` must be like {"condition": ["summary"]}, and `otherwise` a list of checks'
_CHECK_FIELDS = [each.name for each in fields(Check)]


@dataclass(slots=True)
class Override(Check):
    """With a `where` and no effect, it leaves those chains their own check."""

    # The chains that it is for; empty for all.
    where: Where = field(default_factory=dict)
    # It drops a chain's own check.
    off: bool = False
    # It changes only what it gives of a chain's own check, if that has a rule `of_type`.
    amend: bool = False
    of_type: str | None = None
    # Earlier versions for the other chains, newest first.
    otherwise: list["Override"] = field(default_factory=list)
    # If not, the check is unscored, and `extra` keeps what the file wrote.
    is_readable: bool = True

    @property
    def has_effect(self) -> bool:
        return bool(self.rule) or self.off or self.amend

    def versions(self) -> Iterator["Override"]:
        """Newest first, each alone."""
        yield replace(self, otherwise=[])
        yield from self.otherwise

    def for_chain(self, chain: Chain) -> "Override | None":
        """The version that holds for the chain, if any does."""
        if not self.where:
            return self
        levels = levels_of(chain)
        found = next((v for v in (self, *self.otherwise) if matches(v.where, levels)), None)
        return found if found and found.has_effect else None

    def applied_to(self, own: Check | None) -> Check | None:
        """The check in force. One that replaces the chain's own keeps that one's claim."""
        if self.off:
            return None
        if not self.amend:
            return self._as_check(own.claimed if own else None)
        if own is None or self.of_type not in (None, kind_of(own.rule or {})):
            return own
        rule = amended_rule(own.rule or {}, self.rule or {})
        stage, carried = self.stage or own.stage, self.carried or own.carried
        observe = self.observe or own.observe
        return replace(own, rule=rule or None, stage=stage, carried=carried, observe=observe)

    def as_json(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in (*FLAGS, "of_type", "where")}
        given["otherwise"] = dump_overrides(self.otherwise)
        return dump(self._as_check(self.claimed)) | {k: v for k, v in given.items() if v}

    def _as_check(self, claimed: bool | None) -> Check:
        check = Check(**{name: getattr(self, name) for name in _CHECK_FIELDS})
        check.claimed = claimed
        return check


def parse_overrides(data: Any) -> list[Override]:
    """Whatever a release stored opens: one that does not say whom it is for is not readable."""
    return list(map(_override, parse_checks(data)))


def dump_overrides(overrides: list[Override]) -> list[dict[str, Any]]:
    return [override.as_json() for override in overrides]


def _override(check: Check) -> Override:
    found = Override(**{name: getattr(check, name) for name in _CHECK_FIELDS})
    extra = dict(check.extra)
    where, earlier = extra.pop("where", None) or {}, extra.pop("otherwise", None) or []
    try:
        for version in parse_checks(earlier):
            found.otherwise += _override(replace(version, name=check.name)).versions()
    except InvalidValue:
        where = None
    if not isinstance(where, dict) or not all(each.is_readable for each in found.otherwise):
        return replace(found, otherwise=[], is_readable=False)
    for name, levels in where.items():
        listed = levels if isinstance(levels, list) else [levels]
        found.where[name] = [as_name(level) or "" for level in listed]
    found.off, found.amend = (isinstance(extra.get(f), bool) and extra.pop(f) for f in FLAGS)
    found.of_type, found.extra = as_name(extra.pop("of_type", None)), extra
    return found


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


def matches(where: Where, levels: Mapping[str, Any]) -> bool:
    """Levels of one factor are alternatives. An empty one is for chains that have no value."""
    return all(as_name(levels.get(name)) in map(as_name, v) for name, v in where.items())
