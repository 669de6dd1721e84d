"""How each pin stands today, for the Findings tab and the report."""

from dataclasses import dataclass

from handoff.errors import BadQuery
from handoff.models import Experiment, Pin
from handoff.store import pins
from handoff.views.findings import kinds
from handoff.views.findings.exhibit import Exhibit, changes

MAX_CHANGES = 40


@dataclass
class Standing:
    """Without an exhibit, `gone` says why, and `changes` has all that was pinned."""

    pin: Pin
    exhibit: Exhibit | None
    gone: str
    changes: list[tuple[str, str, str]]

    @classmethod
    def of(cls, pin: Pin) -> "Standing":
        try:
            exhibit = kinds.of_pin(pin)
        except BadQuery as error:
            return cls(pin, None, str(error), changes(pin.figures, []))
        return cls(pin, exhibit, "", changes(pin.figures, exhibit.figures))

    @property
    def shown_changes(self) -> list[tuple[str, str, str]]:
        return self.changes if self.gone else self.changes[:MAX_CHANGES]

    @property
    def sentence_version(self) -> str:
        return pins.version(self.pin.sentence)

    @property
    def figures_version(self) -> str:
        return pins.version(self.exhibit and self.exhibit.figures)


def in_order(experiment: Experiment) -> list[Standing]:
    return [Standing.of(pin) for pin in pins.on_view(experiment)]
