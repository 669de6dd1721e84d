"""An Inspect sample as a chain: its labels from the log's header, and its scores."""

from contextlib import suppress

from handoff.readers.formats.chat import content_text, tokens
from handoff.readers.formats.inspect_events import sample_calls, with_attachments
from handoff.readers.formats.labels import label, settings_text
from handoff.readers.formats.nodes import Json, Node
from handoff.readers.formats.patterns import substring_rule
from scoring.values import InvalidValue

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_GENERATION = ("temperature", "top_p", "max_tokens", "reasoning_effort", "reasoning_tokens")
_LONGEST_KEPT = 2000


class Run:
    """What a log's header says of all its samples."""

    def __init__(self, log: Node) -> None:
        spec = log["eval"]
        self.task = spec["task"].name
        arguments = spec["task_args"].fields | spec["solver_args"].fields
        solvers = "+".join(_short(step["solver"]) for step in log["plan"]["steps"])
        self.labels = {
            "experiment": self.task,
            "model": spec["model"].name,
            "condition": label(f"{solvers} {settings_text(arguments)}"),
            "factors": {
                **{n: v for n, v in arguments.items() if isinstance(v, int | float) or _is_word(v)},
                **spec["model_generate_config"].keep(*_GENERATION),
                **log["plan"]["config"].keep(*_GENERATION),
            },
        }
        self.options = {_short(s["name"]): s["options"].fields for s in spec["scorers"]}
        # Scorers summed up as accuracy: there, 1 means correct and is not a point on a scale.
        self.verdicts = {
            _short(scorer["name"])
            for scorer in spec["scorers"]
            if isinstance(scorer["metrics"].value, list)
            and any(_short(metric["name"]) == "accuracy" for metric in scorer["metrics"])
        }
        for result in log["results"]["scores"]:
            name, scorer = _short(result["name"]), _short(result.first("scorer", "name"))
            self.options.setdefault(scorer, result["params"].fields)
            if "accuracy" in result["metrics"].fields:
                self.verdicts.add(name if name == scorer else f"{scorer}.{name}")


def sample_chain(sample: Node, run: Run) -> Json:
    sample = with_attachments(sample)
    calls = sample_calls(sample)
    output = sample["output"]
    choices = [choice["message"]["content"] for choice in output["choices"]]
    answer = output["completion"].text or (_answer_text(choices[0]) if choices else None)
    name, epoch = sample["id"].name, sample["epoch"].name
    return {
        **run.labels,
        "id": sample["uuid"].name or f"{name}_epoch_{epoch}",
        "task": "/".join(filter(None, [run.task, name])),
        "repeat": epoch,
        "calls": calls,
        "answer": answer,
        "error": sample["error"]["message"].text or sample["error"].text,
        "total_usage": _unlogged_usage(sample, calls),
        **_scores(sample, run, answer),
        **sample.keep("target", "limit"),
        **(sample.keep("metadata") if len(sample["metadata"].text) <= _LONGEST_KEPT else {}),
    }


def _answer_text(content: Node) -> str:
    if isinstance(content.value, list):
        return "\n".join(block["text"].text for block in content if block["type"].name == "text")
    return content_text(content)


def _scores(sample: Node, run: Run, answer: str | None) -> Json:
    checks, scores = [], {}
    for scorer, score in sample["scores"].items():
        value = score["value"]
        several = isinstance(value.value, dict)
        parts = {f"{scorer}.{key}": part for key, part in value.items()} if several else {}
        for name, part in (parts or {scorer: value}).items():
            grade = _grade(part.value)
            number = scores[name] = _number(part) if grade is None else grade
            if grade is None and not (name in run.verdicts and 0 <= (number or 0) <= 1):
                continue
            checks.append(
                {
                    "name": name,
                    "claimed": None if number is None else number == 1,
                    "rule": _rule(name, run, sample["target"], answer),
                    "value": part.value,
                    # The text scorers give the whole answer again as their explanation.
                    **({} if score["explanation"].text == answer else score.keep("explanation")),
                }
            )
    unread = {
        scorer: score["value"].value
        for scorer, score in sample["scores"].items()
        if scorer in scores and scores[scorer] is None and scorer not in run.verdicts
    }
    return {"checks": checks, "scores": scores, **({"other_scores": unread} if unread else {})}


def _grade(value: object) -> float | None:
    if isinstance(value, bool):
        return float(value)
    return _GRADES.get(value, _WORDS.get(value.lower())) if isinstance(value, str) else None


def _number(value: Node) -> float | None:
    """Inspect counts a value that it cannot read as 0; here it is missing."""
    with suppress(InvalidValue):
        return value.number
    return None


def _rule(scorer: str, run: Run, target: Node, answer: str | None) -> Json | None:
    """`match` and the others strip punctuation and read numbers in ways that no rule does."""
    if scorer != "includes" or scorer not in run.options or answer is None:
        return None
    ignore_case = run.options[scorer].get("ignore_case") is not False
    return substring_rule([t.text for t in target.one_or_many()], answer, ignore_case=ignore_case)


def _unlogged_usage(sample: Node, calls: list[Json]) -> Json:
    """The sample's own total, where it is more than its events account for."""
    stated = sum(_total(tokens(usage)) for _, usage in sample["model_usage"].items())
    if stated <= sum(map(_total, calls)):
        return {}
    return {"tokens": stated - sum(_total(c) for c in calls if c["written_by"] == "grader")}


def _total(call: Json) -> int:
    split = (call.get("tokens_in") or 0) + (call.get("tokens_out") or 0)
    return int(call.get("tokens_total", split))


def _short(name: Node) -> str:
    return name.text.removeprefix("inspect_ai/")


def _is_word(value: object) -> bool:
    return isinstance(value, str) and label(value) == value
