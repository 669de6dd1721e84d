"""lm-evaluation-harness: a document is a chain, whichever filters it was logged under."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from functools import partial

from handoff.readers.documents import Document
from handoff.readers.formats.chat import Message, said
from handoff.readers.formats.lm_eval_runs import Run, is_results, run_of, runs_beside
from handoff.readers.formats.nodes import Found, Node, each_record, has, head, records, sound
from handoff.readers.formats.payloads import request
from handoff.readers.formats.related import Files, companion
from handoff.readers.formats.threads import Thread, assemble
from handoff.readers.results import Problem
from scoring.values import InvalidValue, Json

_OWN = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
_VERDICT = re.compile(r"(^|_)(acc(uracy)?|exact_match|em|pass(@|_at_)1|math_verify|correct)($|_)")
_TOTALS = "lm-evaluation-harness's totals (--log_samples writes its logs)"


def recognises(document: Document) -> bool:
    return _has_samples(document) or is_results(document)


def read(document: Document, files: Files) -> Found:
    file = document.source.path
    if _has_samples(document):
        rows = yield from sound(records(document))
        yield from _chains(file, rows, runs_beside(files, _has_samples)[file])
    elif tasks := [pair for pair in Node(document.first)["samples"].items() if pair[1]]:
        for task, listed in tasks:
            yield from _chains(file, list(listed), run_of(Node(document.first), task))
    else:
        yield companion(document, files, _has_samples, _TOTALS)


def _has_samples(document: Document) -> bool:
    return any(has(row, "doc_id", "resps", "filtered_resps") for row in head(document))


def _chains(file: str, rows: list[Node], run: Run) -> Found:
    documents = defaultdict(list)
    for row in rows:
        if has(row.value, "doc_id"):
            documents[row["doc_id"].text].append(row)
        else:
            yield Problem(file, row.path, "not a sample with a doc_id")
    measured = [_measures(found) for found in documents.values()]
    names = dict.fromkeys(name for measures in measured for name in measures)
    verdicts = [
        name
        for name in names
        if _VERDICT.search(name.partition(",")[0])
        and all(measures.get(name, 0) in (0, 1) for measures in measured)
    ]
    grouped = (Node(found, found[0].path) for found in documents.values())
    yield from each_record(
        file, grouped, partial(_chain, run=run, verdict=next(iter(verdicts), ""))
    )
    if len(verdicts) > 1:
        yield Problem(
            file, "", f"{verdicts[0]} is the verdict; the other metrics are scores", "note"
        )
    if run.note:
        yield Problem(file, "", run.note, "note")


def _measures(rows: list[Node]) -> dict[str, float]:
    """Named as in the harness's totals. A metric of the whole set, such as BLEU, is no number."""
    measures = {}
    for number, row in enumerate(rows, 1):
        name = row["filter"].name or (f"filter {number}" if len(rows) > 1 else "none")
        listed = row["metrics"].value
        others = [key for key in row.fields if key not in _OWN and not key.endswith("_hash")]
        for key in map(str, listed) if isinstance(listed, list) else others:
            value = row[key]
            with suppress(InvalidValue):
                if (found := value.number) is not None:
                    measures[key if name == "none" else f"{key},{name}"] = found
    return measures


def _chain(found: Node, run: Run, verdict: str) -> Json:
    rows: list[Node] = found.value
    row, measures = Node(rows[0].value), _measures(rows)
    name = f"{run.task}/{row['doc_id'].name}"
    claimed = measures[verdict] == 1 if verdict in measures else None
    check = {"name": verdict, "claimed": claimed, "extracted": row["filtered_resps"].value}
    messages = _exchanges(row)
    return run.labels | {
        "id": name,
        "task": name,
        "calls": assemble([Thread(messages, "model")]).finish(),
        "checks": [check] if verdict else [],
        "scores": measures,
        **row.keep("target"),
    }


def _exchanges(row: Node) -> list[Message]:
    """Each request and its first reply or, among choices, the likeliest."""
    listed = _values(row["arguments"])
    # Version 0.4.0 logs the first request alone.
    asked = [listed] if listed and isinstance(listed[0].value, str) else list(map(_values, listed))
    replies = [next(iter(repeats.one_or_many()), Node(None)) for repeats in row["resps"]]
    pairs = [(sent, reply) for sent, reply in zip(asked, replies, strict=False) if sent]
    if not all(len(sent) > 1 and isinstance(sent[1].value, str) for sent, _ in pairs):
        return [
            message
            for sent, reply in pairs
            # A perplexity task has a text's likelihood, and no reply.
            if len(sent) > 1
            for message in (*_prompt(sent[0]), said("assistant", reply.text))
        ]
    # Choices are scored once more with no context, for mutual information.
    choices = [pair for pair in pairs if pair[0][0]] or pairs
    if len(choices) < 2:
        return []
    (context, choice, *_), _ = max(choices, key=lambda pair: _likelihood(pair[1]))
    return [*_prompt(context), said("assistant", choice.text.strip())]


def _values(node: Node) -> list[Node]:
    """A list, or an object of `arg_0`, `arg_1` and so on."""
    if not has(node.value):
        return node.one_or_many()
    return [node[key] for key in sorted(node.fields, key=lambda key: (len(key), key))]


def _prompt(sent: Node) -> list[Message]:
    """A chat's messages are JSON in a list of one. Its worked examples are input, not replies."""
    listed = sent.one_or_many()
    text = listed[0] if len(listed) == 1 else sent
    text = text["prompt"] if has(text.value, "prompt") else text
    messages = request(text)
    if len(messages) == 1:
        return messages
    return [said("user", "\n\n".join(f"[{m.role}]\n{m.text}" for m in messages))]


def _likelihood(reply: Node) -> float:
    number = next(iter(reply.one_or_many()), Node(None)).number
    return -math.inf if number is None else number
