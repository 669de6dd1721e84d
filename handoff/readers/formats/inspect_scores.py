"""Which of an Inspect sample's scores are verdicts, which are measures, and who decided them."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import count

from handoff.readers.formats.nodes import Node, peek
from handoff.readers.formats.patterns import substring_rule
from scoring.values import InvalidValue, Json, excerpt

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MAX_SCORERS = 1_000


class Scorers:
    """What a log's header says of its scorers, by the names that their scores have."""

    def __init__(self, log: Node) -> None:
        # Those that are Inspect's `includes`, with their options.
        self._includes: dict[str, Json] = {}
        # By scorer, and by key of its value (None for the whole): is it summed up as accuracy?
        self._accuracy: dict[str, dict[str | None, bool]] = {}
        # Yes-or-no scores that were read as measures.
        self.flags: set[str] = set()
        for scorer in list(log["eval"]["scorers"])[:_MAX_SCORERS]:
            kind = short(scorer["name"])
            name = unused_name(kind.split("/", 1)[-1], self._accuracy)
            self._accuracy[name] = {}
            if kind == "includes":
                self._includes[name] = scorer["options"].fields
            for key, metric in _metrics(scorer["metrics"]):
                self._declare(name, key, _is_accuracy(metric))
        for result in log["results"]["scores"]:
            key, name = short(result["name"]), short(result.first("scorer", "name"))
            if name == "includes" and name not in self._accuracy:
                self._includes[name] = result["params"].fields
            for title, metric in result["metrics"].items():
                is_accuracy = title == "accuracy" or _is_accuracy(metric)
                self._declare(name, None if key == name else key, is_accuracy)

    def _declare(self, scorer: str, key: str | None, is_accuracy: bool) -> None:
        keys = self._accuracy.setdefault(scorer, {})
        keys[key] = keys.get(key, False) or is_accuracy

    def _reports_accuracy(self, scorer: str, key: str | None) -> bool | None:
        """None where the header names no metric for it."""
        found = [
            is_accuracy
            for glob, is_accuracy in self._accuracy.get(scorer, {}).items()
            if key is None or (glob is not None and (glob == key or fnmatchcase(key, glob)))
        ]
        return any(found) if found else None

    def read(self, sample: Node, answer: str | None) -> Json:
        """The chain's `checks` and `scores`."""
        parts = list(_parts(sample["scores"]))
        graded = sum(
            _grade(_as_scored(score, part)) is not None or bool(self._reports_accuracy(scorer, key))
            for scorer, key, score, part in parts
        )
        checks, scores = [], {}
        unread: Json = {}
        for scorer, key, score, part in parts:
            name = scorer if key is None else f"{scorer}.{key}"
            number = scores[name] = _number(part)
            accuracy, scored = self._reports_accuracy(scorer, key), _as_scored(score, part)
            if _grade(scored) is None:
                is_verdict = bool(accuracy) and 0 <= (number or 0) <= 1
            else:
                # Beside other verdicts, a yes or no that is only averaged may well mean a fault.
                is_verdict = scored in _GRADES or accuracy is not False or graded == 1
                self.flags.update([] if is_verdict else [name])
            if not is_verdict:
                unread |= {name: part.value} if number is None and key is None else {}
                continue
            remark = _edit_of(score, key) or (None if number is not None else _no_value(score))
            checks.append(
                {
                    "name": name,
                    "claimed": None if number is None else number == 1,
                    "rule": None if remark else self._rule(name, sample["target"], answer),
                    "value": part.value,
                    **({"remark": remark} if remark else {}),
                    # The text scorers give the whole answer again as their explanation.
                    **({} if score["explanation"].text == answer else score.keep("explanation")),
                }
            )
        return {"checks": checks, "scores": scores, **({"other_scores": unread} if unread else {})}

    def _rule(self, name: str, target: Node, answer: str | None) -> Json | None:
        """`match` and the others strip punctuation and read numbers in ways that no rule does."""
        if name not in self._includes or answer is None:
            return None
        ignore_case = self._includes[name].get("ignore_case") is not False
        targets = [each.text for each in target.one_or_many()]
        return substring_rule(targets, answer, ignore_case=ignore_case)


def why_left_out(sample: Node) -> str | None:
    """Someone invalidated the sample, or edited away every score that it had."""
    if sample["invalidation"].value is not None:
        return f"invalidated in Inspect{_by(sample['invalidation'])}"
    edits = [
        _edit_of(score, key) if _number(part) is None else None
        for _, key, score, part in _parts(sample["scores"])
    ]
    return f"its score was {edits[0]}" if edits and all(edits) else None


def short(name: Node) -> str:
    return name.text.removeprefix("inspect_ai/")


def unused_name(name: str, taken: Json) -> str:
    """As Inspect names a scorer that is used again: `match`, `match1`, `match2`."""
    return next(new for n in count() if (new := f"{name}{n or ''}") not in taken)


def _metrics(metrics: Node) -> Iterator[tuple[str | None, Node]]:
    """A list of metrics, lists by key, or a list that holds both."""
    for item in metrics.one_or_many():
        if isinstance(item["name"].value, str):
            yield None, item
        else:
            yield from (
                (key, metric) for key, some in item.items() for metric in some.one_or_many()
            )


def _is_accuracy(metric: Node) -> bool:
    """Also where another metric, such as `grouped`, wraps it."""
    wrapped = Node(peek(metric.first("options", "params").value, "metric", "name"))
    return "accuracy" in (short(metric["name"]), short(wrapped))


def _parts(scores: Node) -> Iterator[tuple[str, str | None, Node, Node]]:
    """Each value with its scorer, its key where the scorer gives several, and its score."""
    for scorer, score in scores.items():
        value = score["value"]
        if value and isinstance(value.value, dict):
            yield from ((scorer, key, score, part) for key, part in value.items())
        else:
            yield scorer, None, score, value


def _as_scored(score: Node, part: Node) -> object:
    """The value or, where an edit took it away, the scorer's own."""
    first = next(iter(score["history"]), None)
    return first["value"].value if first and _number(part) is None else part.value


def _edit_of(score: Node, key: str | None) -> str | None:
    """Who changed the value. A history starts with the scorer's own, unless there was none."""
    history = [entry for entry in score["history"] if entry["value"].value != "UNCHANGED"]
    if not history:
        return None
    before, now = (
        Node(peek(entry["value"].value, key) if key else entry["value"].value)
        for entry in (history[0], score)
    )
    if history[0]["provenance"]:
        return f"set in Inspect{_by(history[-1]['provenance'])}"
    if before.text == now.text or _number(before) == _number(now) is not None:
        return None
    to = "no value" if _number(now) is None else excerpt(now.text)
    change = f"from {excerpt(before.text)} to {to}"
    return f"edited in Inspect {change}{_by(history[-1]['provenance'])}"


def _by(provenance: Node) -> str:
    author, reason = excerpt(provenance["author"].text), excerpt(provenance["reason"].text, 200)
    return (f" by {author}" if author else "") + (f": {reason}" if reason else "")


def _no_value(score: Node) -> str:
    reason = excerpt((score["explanation"] or score["reason"]).text, 200)
    return "the scorer gave no verdict" + (f": {reason}" if reason else "")


def _grade(value: object) -> float | None:
    if isinstance(value, bool):
        return float(value)
    return _GRADES.get(value, _WORDS.get(value.lower())) if isinstance(value, str) else None


def _number(value: Node) -> float | None:
    """Inspect counts a value that it cannot read as 0; here it is missing."""
    if (grade := _grade(value.value)) is not None:
        return grade
    with suppress(InvalidValue):
        return value.number
    return None
