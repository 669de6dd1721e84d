"""An episode's steps, from structured `arguments` or from the short text in `args`."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scoring.format import MAX_CALLS
from scoring.values import (
    InvalidValue,
    as_count,
    as_list,
    as_name,
    as_object,
    as_text,
    to_json,
    unexpected,
)

DECISIONS = ("flag", "approve")
_EVIDENCE = re.compile(r"evidence ?\[([^\[\]]*)\]", re.IGNORECASE)
_WORD = re.compile(r"""[^\s·•|,"']+""")
_RANGE = re.compile(r"\b(\d{1,9}) ?(?:[-–—]|to) ?(\d{1,9})\b")


class Counts(NamedTuple):
    """Defects flagged, sound entries flagged, and defects let through."""

    true: int = 0
    false: int = 0
    missed: int = 0

    def plus(self, other: "Counts") -> "Counts":
        return Counts(self.true + other.true, self.false + other.false, self.missed + other.missed)

    def __str__(self) -> str:
        return f"{self.true} true, {self.false} false, {self.missed} missed"


@dataclass(slots=True)
class Disposition:
    entry: str
    flagged: bool
    issue: str | None
    evidence: list[str]
    rationale: str = ""


@dataclass(slots=True)
class Step:
    """One call or, if `collapsed`, `span` calls of which the file gives only a summary."""

    position: int
    n: int
    tool: str
    args: str
    arguments: dict[str, Any] | None
    obs: str
    stated_effect: Counts
    stated_document: str | None
    notes: dict[str, str]
    collapsed: bool
    span: int = 1
    document: str | None = None
    dispositions: list[Disposition] = field(default_factory=list)

    @property
    def signature(self) -> tuple[str, str]:
        """Equal for two calls of one tool with the same arguments."""
        if self.arguments is not None:
            return self.tool, to_json(self.arguments, sort_keys=True)
        return self.tool, "".join(self.args.replace('"', "").split())


def parse_steps(value: Any) -> list[Step]:
    items = as_list(value, "steps")
    if not 0 < len(items) <= MAX_CALLS:
        raise InvalidValue(f"steps: expected 1 to {MAX_CALLS:,} steps, found {len(items):,}")
    steps = [_parse_step(item, position) for position, item in enumerate(items)]
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if step.collapsed and (named := _RANGE.search(step.tool)):
            step.span = max(1, int(named[2]) - int(named[1]) + 1)
        elif step.collapsed and following:
            step.span = max(1, following.n - step.n)
    return steps


def describe(tool: str, arguments: dict[str, Any]) -> str:
    """The short text that stands in `args` for structured arguments."""
    if tool == "disposition":
        dispositions = _structured_dispositions(arguments, "arguments")
        return "; ".join(_describe_disposition(disposition) for disposition in dispositions)
    return to_json(arguments, sort_keys=True) if arguments else ""


def required_name(value: Any, path: str) -> str:
    name = None if isinstance(value, dict | list | bool) else as_name(value)
    if name is None:
        raise unexpected(value, path, "a name")
    return name


def names(value: Any, path: str) -> list[str]:
    """A list of names, each once."""
    items = enumerate(as_list(value, path))
    return list(dict.fromkeys(required_name(item, f"{path}[{index}]") for index, item in items))


def _parse_step(data: Any, position: int) -> Step:
    path = f"steps[{position}]"
    if not isinstance(data, dict):
        raise unexpected(data, path, "an object")
    tool = required_name(data.get("tool"), f"{path}.tool")
    number = as_count(data.get("n"), f"{path}.n")
    effect = as_object(data.get("eff"), f"{path}.eff")
    source = "args" if data.get("arguments") is None else "arguments"
    structured = source == "arguments" or isinstance(data.get("args"), dict)
    arguments = as_object(data[source], f"{path}.{source}") if structured else None
    step = Step(
        position=position,
        n=position + 1 if number is None else number,
        tool=tool,
        args=data["args"] if isinstance(data.get("args"), str) else "",
        arguments=arguments,
        obs=as_text(data.get("obs")) or "",
        stated_effect=Counts(
            *(as_count(effect.get(key), f"{path}.eff.{key}") or 0 for key in ("tp", "fp", "fn"))
        ),
        stated_document=as_name(data.get("doc")),
        notes={kind: text for kind in ("good", "bad") if (text := as_text(data.get(kind)))},
        collapsed=data.get("kind") == "batch" or "collapsed" in tool.lower(),
    )
    path = f"{path}.{source}"
    if tool == "open_document" and arguments is not None:
        step.document = required_name(arguments.get("document_id"), f"{path}.document_id")
    elif tool == "open_document":
        step.document = required_name(step.args.strip("\"' ") or step.stated_document, path)
    elif tool == "disposition" and arguments is not None:
        step.dispositions = _structured_dispositions(arguments, path)
    elif tool == "disposition":
        parts = step.args.strip("; ").split(";")
        step.dispositions = [_written_disposition(part, path) for part in parts]
    if not step.args:
        step.args = describe(tool, arguments) if arguments else as_text(data.get("args")) or ""
    return step


def _structured_dispositions(arguments: dict[str, Any], path: str) -> list[Disposition]:
    if not isinstance(arguments.get("entries"), list):
        raise unexpected(arguments.get("entries"), f"{path}.entries", "a list")
    dispositions = []
    for index, item in enumerate(arguments["entries"]):
        at = f"{path}.entries[{index}]"
        data = as_object(item, at)
        if data.get("decision") not in DECISIONS:
            raise unexpected(data.get("decision"), f"{at}.decision", "flag or approve")
        dispositions.append(
            Disposition(
                required_name(data.get("entry_id"), f"{at}.entry_id"),
                data["decision"] == "flag",
                as_name(data.get("issue")),
                names(data.get("evidence"), f"{at}.evidence"),
                as_text(data.get("rationale")) or "",
            )
        )
    return dispositions


def _written_disposition(text: str, path: str) -> Disposition:
    rest = _EVIDENCE.sub(" ", text)
    words = _WORD.findall(rest)
    # A citation that is not understood must not pass for no citation.
    if len(words) < 2 or words[1].lower() not in DECISIONS or re.search(r"[\[\]]", rest):
        raise unexpected(text, path, '"ENTRY · flag · ISSUE · evidence[ID]" or "ENTRY · approve"')
    cited = _WORD.findall(" ".join(_EVIDENCE.findall(text)))
    issue = " ".join(words[2:]) or None
    return Disposition(words[0], words[1].lower() == "flag", issue, list(dict.fromkeys(cited)))


def _describe_disposition(disposition: Disposition) -> str:
    evidence = f"evidence[{', '.join(disposition.evidence)}]" if disposition.evidence else None
    decision = "flag" if disposition.flagged else "approve"
    return " · ".join(filter(None, [disposition.entry, decision, disposition.issue, evidence]))
