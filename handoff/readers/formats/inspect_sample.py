"""An Inspect sample as a chain: its labels from the log's header, its calls and its scores."""

from handoff.readers.formats.chat import content_text, tokens
from handoff.readers.formats.inspect_events import sample_calls, with_attachments
from handoff.readers.formats.inspect_scores import Scorers, short, unused_name, why_left_out
from handoff.readers.formats.naming import label, settings_text
from handoff.readers.formats.nodes import Node
from scoring.values import Json, clean

_GENERATION = ("temperature", "top_p", "max_tokens", "reasoning_effort", "reasoning_tokens")
_LONGEST_KEPT = 2000


class Run:
    """What a log's header says of all its samples."""

    def __init__(self, log: Node) -> None:
        spec = log["eval"]
        self.task = spec["task"].name
        self.scorers = Scorers(log)
        arguments = spec["task_args"].fields | spec["solver_args"].fields | _roles(spec)
        solvers = "+".join(short(step["solver"]) for step in log["plan"]["steps"])
        settings = settings_text(arguments | _step_parameters(log["plan"], arguments))
        self.labels = {
            "experiment": self.task,
            "model": spec["model"].name,
            "condition": label(f"{solvers} {settings}"),
            "factors": {
                **{n: v for n, v in arguments.items() if isinstance(v, int | float) or _is_word(v)},
                **spec["model_generate_config"].keep(*_GENERATION),
                **log["plan"]["config"].keep(*_GENERATION),
            },
        }
        # A condition's label is cut short, so the chain shows what it stands for.
        if settings and settings not in (self.labels["condition"] or ""):
            self.labels["settings"] = settings[:_LONGEST_KEPT]


def _roles(spec: Node) -> Json:
    """The model in each role, with its own settings. A role may have several models."""
    roles: Json = {}
    for role, models in spec["model_roles"].items():
        for model in models.one_or_many():
            name = unused_name(f"role.{role}", roles)
            is_named = isinstance(model.value, str)
            roles[name] = model.name if is_named else model["model"].name
            config = {} if is_named else model["config"].keep(*_GENERATION)
            roles |= {f"{name}.{key}": value for key, value in config.items()}
    return roles


def _step_parameters(plan: Node, arguments: Json) -> Json:
    """What the solvers were given, where the run's arguments do not say so already."""
    known = clean(arguments, mask=True)
    found: Json = {}
    for step in plan["steps"]:
        for name, value in clean(step.first("params_passed", "params").fields, mask=True).items():
            if name not in known or known[name] != value:
                found[unused_name(name, arguments | found)] = value
    return found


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
        "unscored_because": why_left_out(sample),
        **run.scorers.read(sample, answer),
        **sample.keep("target", "limit"),
        **(sample.keep("metadata") if len(sample["metadata"].text) <= _LONGEST_KEPT else {}),
    }


def _answer_text(content: Node) -> str:
    if isinstance(content.value, list):
        return "\n".join(block["text"].text for block in content if block["type"].name == "text")
    return content_text(content)


def _unlogged_usage(sample: Node, calls: list[Json]) -> Json:
    """The sample's own total, where it is more than its events account for."""
    stated = sum(_total(tokens(usage)) for _, usage in sample["model_usage"].items())
    if stated <= sum(map(_total, calls)):
        return {}
    return {"tokens": stated - sum(_total(c) for c in calls if c["written_by"] == "grader")}


def _total(call: Json) -> int:
    split = (call.get("tokens_in") or 0) + (call.get("tokens_out") or 0)
    return int(call.get("tokens_total", split))


def _is_word(value: object) -> bool:
    return isinstance(value, str) and label(value) == value
