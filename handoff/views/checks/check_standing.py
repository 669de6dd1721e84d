"""What the check editor opens with, and whether an edit changes it."""

import zlib
from dataclasses import dataclass
from functools import cached_property

from handoff.jobs import rescoring
from handoff.queries import history, own_checks
from handoff.queries.own_checks import OwnCheck
from handoff.store.checks import read_checks, versions_within
from handoff.views.checks import check_form
from handoff.views.common.scope import Scope
from scoring.overrides import Override
from scoring.rules.table import kind_of


@dataclass
class Standing:
    """A check as it is for the chains in the filter, once the rescores under way have ended."""

    scope: Scope
    name: str

    @cached_property
    def own(self) -> OwnCheck | None:
        return own_checks.by_name(self.scope.results, self.scope.rows, [self.name]).get(self.name)

    @cached_property
    def added(self) -> tuple[list[Override], Override | None]:
        """As `versions_within` gives them."""
        checks = rescoring.coming_checks(self.scope.experiment)
        check = next((each for each in checks if each.name == self.name), Override(self.name))
        return versions_within(check, history.where_of(self.scope.selection, self.scope.results))

    def form(self) -> dict[str, str]:
        """It shows no value that only some of the chains' files gave."""
        partial, general = self.added
        if general and general.rule:
            check = general
        elif self.own and self.own.varies:
            check = Override(self.name, {"type": kind_of(self.own.example.rule or {})}, amend=True)
        else:
            check = self.own.example if self.own else next(iter(partial), Override(self.name))
        return check_form.to_form(check)

    def stamp(self) -> str:
        """Tells later whether the check is still as a form found it."""
        return f"{zlib.crc32(repr(self.added).encode()):x}:{self.name}"

    def has_changed_since(self, stamp: str) -> bool:
        return bool(stamp) and stamp.partition(":")[2] == self.name and stamp != self.stamp()

    def is_shown_by(self, values: dict[str, str]) -> bool:
        partial, general = self.added
        is_in_force = general.rule if general else self.own
        if partial or not is_in_force or (now := self.form())["type"] != values["type"]:
            return False
        typed, standing = (read_checks([check_form.from_form(form)]) for form in (values, now))
        return typed == standing

    def spares_other_types(self, values: dict[str, str]) -> bool:
        kinds = self.own.kinds if self.own and values.get("amend") else set()
        return kinds > {values["type"]}
