"""promptfoo's output: a result row is a chain of one call, and its assertions are checks."""

import re
from functools import partial
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.chat import tokens
from handoff.readers.formats.naming import label, settings_text
from handoff.readers.formats.nodes import Found, Node, each_record, each_value, has, leading, peek
from handoff.readers.formats.patterns import javascript_rule, substring_rule
from handoff.readers.results import Entry, Problem
from scoring.values import Json, excerpt

_ROWS_AT = [("results",), ("results", "results"), ("data", "results", "results"), ()]
_ERROR = 2  # of `failureReason`; 1 is a failed assertion
_ANCHORS = {"contains": "{}", "icontains": "{}", "starts-with": "^{}", "equals": "^{}$"}
_LIST_TYPES = {"contains-any", "icontains-any"}
_LOADED = ("file://", "package:")
# Before `graderError`, only the reason told a grader's failure from its verdict.
_GRADER_FAULT = re.compile(
    r"API (call )?error|Could not extract JSON from llm-rubric|llm-rubric produced malformed"
)
_UNCHECKED = "promptfoo counts a row without assertions as a pass; this file has {:,}"

# By the variable that `storeOutputAs` fills, the hashes of the outputs that it has held.
Stored = dict[str, set[int]]


def recognises(document: Document) -> bool:
    return _rows_at(document.first) is not None


def read(document: Document, _files: object) -> Found:
    file = document.source.path
    keys = _rows_at(document.first) or ()
    stored: Stored = {}

    def results(root: Node) -> Found:
        rows = root
        for key in keys:
            rows = rows[key]
        for row in rows.one_or_many():
            name = peek(row.value, "testCase", "options", "storeOutputAs")
            if isinstance(name, str):
                output = Node(peek(row.value, "response", "output"))
                stored.setdefault(name, set()).add(hash(output.text))
        for item in each_record(file, rows.one_or_many(), partial(_chain, stored=stored)):
            if isinstance(item, Entry):
                config = peek(root.value, "config") or peek(root.value, "data", "config")
                item.data["experiment"] = excerpt(Node(peek(config, "description")).text)
            yield item

    unchecked = 0
    for item in each_value(document, results):
        if isinstance(item, Entry) and item.data["claimed"]["passed"] and not item.data["checks"]:
            unchecked += 1
        yield item
    if unchecked:
        yield Problem(file, "", _UNCHECKED.format(unchecked), "note")


def _rows_at(value: Any) -> tuple[str, ...] | None:
    for keys in _ROWS_AT:
        rows = leading(peek(value, *keys))
        if any(has(row, "success", "vars") and has(row.get("prompt"), "raw") for row in rows):
            return keys
    return None


def _chain(row: Node, stored: Stored) -> Json:
    response, grading, provider = row["response"], row["gradingResult"], row["provider"]
    is_named = isinstance(provider.value, str)
    model = provider.name if is_named else provider["id"].name
    call = {
        "stage": "prompt",
        "input": row["prompt"]["raw"].text,
        "output": response["output"].text,
        # A cached row's own latency is that of the cache.
        "latency_ms": (response if response["cached"] else row)["latencyMs"].number,
        "cost": row["cost"].number or response["cost"].number or None,
        **tokens(response["tokenUsage"]),
        **response.keep("cached"),
    }
    return {
        "id": row["id"].name,
        "task": _task(row, stored),
        "model": model,
        "condition": label(row["prompt"].first("label", "display").text),
        # One provider may be listed twice, with other settings under another label.
        "factors": {"provider": None if is_named else provider["label"].name},
        "error": _error(row),
        "calls": [call],
        "total_usage": {"grader_tokens": grading["tokensUsed"]["total"].count or None},
        **_grades(row),
        **row.keep("vars"),
    }


def _task(row: Node, stored: Stored) -> str | None:
    """Not `testIdx`, which moves when a test is added and so would pair other tasks."""
    description = row["testCase"]["description"].text or row["description"].text
    own = row["testCase"]["vars"].fields

    def is_from_the_run(name: str, value: Node) -> bool:
        if name == "_conversation" or hash(value.text) in stored.get(name, ()):
            return True
        return name not in own and (name in stored or name == "sessionId")

    given = {n: value.value for n, value in row["vars"].items() if not is_from_the_run(n, value)}
    text = ": ".join(filter(None, [description, settings_text(given)]))
    return label(text) or row["testIdx"].name


def _error(row: Node) -> str | None:
    """A failed assertion fills `error` too; in older files only a graded row can have one."""
    reason = row["failureReason"].count
    if reason == _ERROR:
        return row["error"].text or "the provider failed"
    return None if reason or row["gradingResult"] else row["error"].text


def _grades(row: Node) -> Json:
    """promptfoo counts a grader that broke as a failure with a score of 0. Here it is missing."""
    grading, success, score = row["gradingResult"], row["success"].verdict, row["score"].number
    components = grading["componentResults"] or ([grading] if grading["assertion"] else [])
    checks = [_check(result, row["response"]["output"]) for result in components if result]
    # A threshold or a scoring function decided, where a check here would fail the chain.
    overruled = success is not None and all(check["claimed"] for check in checks) != success
    scores = {name: value.number for name, value in row["namedScores"].items()}
    if _grader_broke(grading):
        score = None
        for result in filter(_grader_broke, components):
            scores.pop(result["assertion"]["metric"].text, None)
        by_score = row["testCase"].keep("threshold", "assertScoringFunction")
        if not success and (by_score or all(check["claimed"] is not False for check in checks)):
            success, overruled = None, bool(by_score)
    grades = {
        "claimed": {"passed": success, "score": score},
        "scores": scores | ({"score": score} if grading["componentResults"] else {}),
    }
    if checks and overruled:
        overall = {"name": "overall", "claimed": success, **grading.keep("reason")}
        overall |= {"remark": "a grader broke"} if success is None else {}
        return grades | {"checks": [overall], "assertions": checks}
    return grades | {"checks": checks}


def _grader_broke(result: Node) -> bool:
    if peek(result.value, "metadata", "graderError") is True:
        return True
    failed = bool(result["assertion"]) and result["pass"].value is False
    if failed and _GRADER_FAULT.match(result["reason"].text):
        return True
    return any(map(_grader_broke, result["componentResults"]))


def _check(result: Node, output: Node) -> Json:
    assertion = result["assertion"]
    check = {
        "name": label(assertion.first("metric", "description", "type").text) or "assertion",
        "claimed": result["pass"].verdict,
        "rule": _rule(assertion, output.value) if isinstance(output.value, str) else None,
        **assertion.keep("type", "value"),
        **result.keep("reason", "score"),
    }
    if _grader_broke(result) and not check["claimed"]:
        remark = f"the grader broke: {excerpt(result['reason'].text, 200)}"
        return check | {"claimed": None, "rule": None, "score": None, "remark": remark}
    return check


def _rule(assertion: Node, output: str) -> Json | None:
    """None where the assertion read another text, or its value was filled in as it ran."""
    kind, value = assertion["type"].text, assertion["value"]
    values = [item.value for item in value.one_or_many()]
    if assertion["transform"] or assertion["weight"].number == 0:
        return None
    if not all(
        isinstance(v, str) and not v.startswith(_LOADED) and "{{" not in v and "{%" not in v
        for v in values
    ):
        return None
    ignore_case = kind.startswith("icontains")
    if isinstance(value.value, list):
        is_list_type = kind in _LIST_TYPES
        return substring_rule(values, output, ignore_case=ignore_case) if is_list_type else None
    if kind in _ANCHORS:
        return substring_rule(values, output, ignore_case=ignore_case, form=_ANCHORS[kind])
    return javascript_rule(value.text, output) if kind == "regex" and value else None
