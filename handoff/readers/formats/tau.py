"""tau-bench and tau2-bench: an agent serves a simulated user and earns a reward."""

import re
from functools import partial

from handoff.readers.documents import Document
from handoff.readers.formats.chat import parse_message
from handoff.readers.formats.nodes import Found, Node, each_record, each_value, has, leading, peek
from handoff.readers.formats.transcript import Transcript
from handoff.readers.results import Entry, Problem
from scoring.values import Json

_TOLERANCE = 1e-6
# tau-bench names the model only in the file's name: as its runner writes it, or as published.
_FILE_NAMES = [
    re.compile(r"(?P<condition>tool-calling|act|react|few-shot)-(?P<model>.+)-[\d.]+_range_.*"),
    re.compile(r"(?P<model>.+)-(?P<condition>airline|retail)"),
]
_CRASHES = {"infrastructure_error", "unexpected_error"}
_USER_TOKENS_ONLY = "the agent's tokens are not recorded; those shown are the simulated user's"


def recognises(document: Document) -> bool:
    return any(has(row, "task_id", "reward", "traj") for row in leading(document.first))


def read(document: Document, _files: object) -> Found:
    file, stem = document.source.path, document.source.stem
    named = next(filter(None, (pattern.fullmatch(stem) for pattern in _FILE_NAMES)), None)
    convert = partial(_row_chain, labels=named.groupdict() if named else {"condition": stem})
    return each_value(document, lambda root: each_record(file, root.one_or_many(), convert))


def recognises_tau2(document: Document) -> bool:
    runs = peek(document.first, "simulations")
    return any(has(run, "task_id", "termination_reason", "reward_info") for run in leading(runs))


def read_tau2(document: Document, _files: object) -> Found:
    file = document.source.path

    def simulations(root: Node) -> Found:
        counted = set()
        convert = partial(_simulation_chain, info=root["info"])
        for item in each_record(file, root["simulations"], convert):
            if isinstance(item, Entry):
                counted |= {call["stage"] for call in item.data["calls"] if "tokens_in" in call}
            yield item
        if counted == {"user"}:
            yield Problem(file, root.path, _USER_TOKENS_ONLY, "note")

    return each_value(document, simulations)


def _row_chain(row: Node, labels: Json) -> Json:
    transcript = Transcript()
    for message in row["traj"]:
        transcript.say(parse_message(message), user_stage=True)
    info = row["info"]
    domain = labels["condition"] if labels["condition"] in ("airline", "retail") else None
    return {
        **labels,
        **_identity(row, domain),
        **_reward(row["reward"]),
        "calls": transcript.finish(),
        "error": info["error"].text,
        **info["task"].keep("instruction"),
        **info.keep("user_cost"),
    }


def _simulation_chain(run: Node, info: Node) -> Json:
    models = {"assistant": info["agent_info"]["llm"].name, "user": info["user_info"]["llm"].name}
    transcript = Transcript()
    for position, item in enumerate(run["messages"]):
        for node in item["tool_messages"] or [item]:
            message = parse_message(node)
            message.fields |= {
                "model": models.get(message.role),
                "cost": node["cost"].number,
                "latency_ms": node["generation_time_seconds"].seconds_as_ms,
            }
            # The agent's opening greeting is fixed text.
            if position == 0 and message.role == "assistant" and not _was_generated(node):
                message.role, message.fields = "framework", {}
            transcript.say(message, user_stage=True)
    domain = info["environment_info"]["domain_name"].name
    agent = info["agent_info"]["implementation"].name
    ending = run["termination_reason"].name
    reward = run["reward_info"]
    return {
        **_identity(run, domain),
        **_reward(reward["reward"], reward["reward_breakdown"]),
        "model": models["assistant"],
        "condition": " ".join(filter(None, [domain, agent])),
        "factors": {"user_model": models["user"]},
        "calls": transcript.finish(),
        "error": ending if ending in _CRASHES else None,
        **run.keep("id", "termination_reason", "agent_cost", "user_cost", "seed"),
    }


def _was_generated(message: Node) -> bool:
    return bool(message.keep("usage", "raw_data", "tool_calls"))


def _identity(run: Node, domain: str | None) -> Json:
    """Each domain numbers its tasks from 0, so a task carries its domain."""
    task = "/".join(filter(None, [domain, run["task_id"].name]))
    trial = run["trial"].name
    return {"id": f"{task}#{trial}" if trial else task, "task": task, "repeat": trial}


def _reward(total: Node, breakdown: Node | None = None) -> Json:
    """The reward is the product of its parts, so it is 1 only where all of them are."""
    rewards = {name: part.number for name, part in (breakdown or Node(None)).items()}
    rewards["reward"] = total.number
    claims = {
        name: None if reward is None else abs(reward - 1) <= _TOLERANCE
        for name, reward in rewards.items()
    }
    return {
        "checks": [{"name": name, "claimed": claim} for name, claim in claims.items()],
        "claimed": {"passed": claims["reward"], "score": total.number},
        "scores": {"reward": total.number},
    }
