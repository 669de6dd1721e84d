"""Literal search of the transcripts: a scan that stops early, so imports keep no index.

The two databases agree on case only within ASCII, so other letters are spelled out in each case.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import BooleanField, F, Func, Q, Value
from numpy.typing import NDArray

from handoff.errors import BadQuery
from handoff.models import Call, Chain
from handoff.queries.results import Results
from handoff.store import chains, sql
from scoring.statistics.units import Codes
from scoring.values import storable, to_json

MAX_HITS = 1_000
MAX_LENGTH = 200
_FIRST_BATCH = 1_200
_MAX_LISTED_IDS = 10_000
_BEFORE, _AFTER = 60, 110
# For each table: the chain's id, the columns of plain text, and those of JSON with text inside.
_SCANNED: list[tuple[Any, str, tuple[str, ...], tuple[str, ...]]] = [
    (Call, "chain_id", ("output", "input", "handoff"), ("activity", "details")),
    (Chain, "pk", ("answer",), ("details",)),
]
# Labels, which the filter finds, and figures. Any other field is text that a transcript shows.
_NOT_TEXT = {
    Call: {"stage", "model", "written_by", "scores", "activity", "latency_ms", "cost"}
    | {"tokens_in", "tokens_out", "tokens_total"},
    Chain: {"id", "task", "model", "condition", "repeat", "factors", "scores", "total_usage"}
    | {"calls", "checks"},
}

Ids = NDArray[np.int64]


@dataclass(frozen=True)
class Snippet:
    """A chain's first hit. `call` and `stage` are None in its answer or its own fields."""

    call: int | None
    stage: str | None
    field: str
    before: str
    match: str
    after: str


def matching(results: Results, rows: Codes, text: str, limit: int | None = MAX_HITS) -> Codes:
    """The first `limit` of the rows whose transcript holds the text, in the rows' order."""
    needle = _Needle(text)
    # Paging, and stepping through the hits' transcripts, repeat a search.
    key = ("search", needle.text, limit, hash(rows.tobytes()))
    return results.kept.get(key, lambda: _matching(results, rows, needle, limit))


def _matching(results: Results, rows: Codes, needle: "_Needle", limit: int | None) -> Codes:
    hits, start, size = rows[:0], 0, _FIRST_BATCH if limit else len(rows)
    while start < len(rows) and (limit is None or len(hits) < limit):
        batch = rows[start : start + size]
        ids = results.pks[batch]
        hits = np.concatenate([hits, batch[np.isin(ids, list(_scan(needle, ids)))]])
        start, size = start + size, size * 4
    return hits[:limit]


def snippets(chain_ids: Sequence[int], text: str) -> dict[int, Snippet]:
    pattern = _Needle(text).pattern
    found = {}
    for pk, chain in chains.stream(chain_ids, chains.load_json):
        for call, stage, field, whole in _texts(chain):
            if hit := pattern.search(whole):
                found[pk] = Snippet(call, stage, field, *_around(hit))
                break
    return found


def typed(text: str | None) -> str:
    """Spaces around the text count, so " cat " is not in "concatenate". Alone, they do not."""
    return storable(text) if text and text.strip() else ""


def pattern_of(text: str) -> re.Pattern[str]:
    """Finds in one text what a search for `text` finds."""
    return _Needle(text).pattern


class _Needle:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise BadQuery(f"A search takes up to {MAX_LENGTH} characters, not {len(text):,}.")
        self.text = storable(text)
        # An accent may be saved as one character or as two.
        normal = (unicodedata.normalize(form, self.text) for form in ("NFC", "NFD"))
        self.forms = list(dict.fromkeys([self.text, *normal]))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(_regex, self.forms)))

    def within(self, columns: Sequence[str], as_json: bool = False) -> Q:
        forms = [to_json(form)[1:-1] for form in self.forms] if as_json else self.forms
        return Q(*(_holds(c, form) for c in columns for form in forms), _connector=Q.OR)


class _Like(Func):
    """LIKE that ignores the case of ASCII letters only, which is quick on both databases."""

    template = r"(%(expressions)s ESCAPE '\')"
    arg_joiner = " LIKE "
    output_field = BooleanField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        template, joiner = "(lower(%(expressions)s)", ' COLLATE "C") LIKE '
        return self.as_sql(compiler, connection, template=template, arg_joiner=joiner)


def _holds(column: str, text: str) -> Q:
    """Where LIKE has to let any letter stand for one, a slower regular expression follows it."""
    beyond = {letter for letter in text if not letter.isascii() and len(_cases(letter)) > 1}
    like = "".join("_" if c in beyond else f"\\{c}" if c in "%_\\" else c.lower() for c in text)
    found = Q(_Like(F(column), Value(f"%{like}%")))
    return found & Q((f"{column}__regex", _regex(text))) if beyond else found


def _cases(letter: str) -> list[str]:
    cases = {letter, letter.lower(), letter.upper(), letter.title(), letter.casefold()}
    cases |= {"ς"} if "σ" in cases else set()
    return sorted(case for case in cases if len(case) == 1)


def _regex(text: str) -> str:
    return "".join(
        f"[{''.join(cases)}]" if len(cases) > 1 else re.escape(cases[0])
        for cases in map(_cases, text)
    )


def _scan(needle: _Needle, ids: Ids) -> Iterator[int]:
    """The ids of the chains that match, and perhaps of others that lie between them."""
    for lookups in _lookups(np.sort(ids)):
        for model, key, plain, structured in _SCANNED:
            in_text = needle.within(plain)
            among = {f"{key}__{lookup}": value for lookup, value in lookups.items()}
            in_json = needle.within(structured, as_json=True)
            candidates = model.objects.filter(in_text | in_json, **among)
            rows = sql.fetch(candidates.annotate(is_sure=Q(in_text)), key, "is_sure", *structured)
            for pk, is_sure, *values in rows:
                # In JSON the database may have found a key, or a field that is not searched.
                if is_sure or any(map(needle.pattern.search, _inner_texts(model, values))):
                    yield pk


def _lookups(ids: Ids) -> list[dict[str, Any]]:
    """A range is read in one sweep, so it is quicker than a list unless most of it is unwanted."""
    if ids[-1] - ids[0] < 2 * len(ids):
        return [{"gte": int(ids[0]), "lte": int(ids[-1])}]
    starts = range(0, len(ids), _MAX_LISTED_IDS)
    return [{"in": ids[start : start + _MAX_LISTED_IDS].tolist()} for start in starts]


def _inner_texts(model: Any, values: list[str | None]) -> Iterator[str]:
    """The texts of a call's activity, which is a list, and of a call's or a chain's details."""
    for data in map(json.loads, filter(None, values)):
        found = _activity(data) if isinstance(data, list) else _fields(model, data)
        yield from (text for _, text in found)


def _texts(chain: dict[str, Any]) -> Iterator[tuple[int | None, str | None, str, str]]:
    for position, call in enumerate(chain["calls"]):
        received = [("input", call["input"])] if "input" in call else []
        rest = {name: value for name, value in call.items() if name != "input"}
        for field, text in (*received, *_activity(call.get("activity", [])), *_fields(Call, rest)):
            yield position, call["stage"], field, text
    first = {"answer": None, "error": None}
    yield from ((None, None, field, text) for field, text in _fields(Chain, first | chain))


def _activity(items: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    return ((item["kind"], item.get(part) or "") for item in items for part in ("name", "text"))


def _fields(model: Any, data: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in data.items():
        if name == "claimed" and model is Chain:
            value = [claim for key, claim in value.items() if key != "passed"]
        if name not in _NOT_TEXT[model]:
            yield from ((name, text) for text in _leaves(value))


def _leaves(value: Any) -> Iterator[str]:
    """A nested field is shown as JSON, so its keys and numbers can be read there too."""
    if isinstance(value, dict):
        yield from _leaves([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield value if isinstance(value, str) else to_json(value)


def _around(hit: re.Match[str]) -> tuple[str, str, str]:
    text, start, end = hit.string, max(hit.start() - _BEFORE, 0), hit.end() + _AFTER
    before = "…" * (start > 0) + text[start : hit.start()]
    after = text[hit.end() : end] + "…" * (end < len(text))
    return re.sub(r"\s+", " ", before), hit[0], re.sub(r"\s+", " ", after)
