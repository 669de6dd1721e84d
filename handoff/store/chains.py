"""Chains to rows of the database, and back."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from handoff import models
from handoff.store import sql
from scoring.format import dump, restore
from scoring.records import Chain
from scoring.values import as_name, to_json

_CHAIN_COLUMNS = (
    *("label", "task", "repeat", "factors", "tokens", "grader_tokens", "latency_ms", "cost"),
    *("origin", "answer", "details"),
)
_CALL_COLUMNS = (
    *("stage", "scores", "details", "repeats_handoff"),
    *("input", "output", "handoff", "activity"),
)
_CHECK_COLUMNS = ("name", "claimed", "details")

Row = tuple[Any, ...]


@dataclass(slots=True)
class ChainRows:
    """A chain made ready to insert, so that the work is done before the database is locked."""

    identity: str
    fingerprint: str
    size: int
    chain: Row
    calls: list[Row]
    checks: list[Row]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def to_rows(chain: Chain, origin: str) -> ChainRows:
    data = dump(chain)
    content = to_json(data, sort_keys=True)
    factors = chain.all_factors()
    # The stages' models are left out: a run that broke early is still the same run.
    levels = {name: as_name(level) for name, level in chain.factors.items()}
    labels = [factors.get("model"), chain.condition, levels, chain.task, chain.repeat, chain.id]
    usage = chain.usage()
    calls, checks = list(_call_rows(data.pop("calls"))), data.pop("checks", [])
    answer = data.pop("answer", None)
    return ChainRows(
        identity=digest(to_json(labels, sort_keys=True)),
        fingerprint=digest(content),
        size=len(content),
        chain=(
            *(chain.id, chain.task, chain.repeat, to_json(factors)),
            *(usage.tokens, chain.grader_tokens(), usage.latency_ms, usage.cost),
            *(origin, answer, to_json(data)),
        ),
        calls=calls,
        checks=[(c.pop("name"), c.pop("claimed", None), _json_or_null(c)) for c in checks],
    )


def insert(
    experiment: models.Experiment, upload_id: int | None, batch: list[ChainRows]
) -> list[int]:
    """Returns the new chains' ids. Call with the experiment locked."""
    stored = experiment.chains.order_by("pk").values_list("pk", flat=True)
    newest = stored.last() or 0
    sql.insert(
        models.Chain,
        ("experiment_id", "upload_id", "identity", "fingerprint", *_CHAIN_COLUMNS),
        [(experiment.pk, upload_id, r.identity, r.fingerprint, *r.chain) for r in batch],
    )
    ids = list(stored.filter(pk__gt=newest))
    for model, columns, lists in (
        (models.Call, _CALL_COLUMNS, [rows.calls for rows in batch]),
        (models.Check, _CHECK_COLUMNS, [rows.checks for rows in batch]),
    ):
        sql.insert(
            model,
            ("chain_id", "position", *columns),
            [
                (pk, position, *row)
                for pk, rows in zip(ids, lists, strict=True)
                for position, row in enumerate(rows)
            ],
        )
    return ids


def load_json(chains: QuerySet[models.Chain]) -> dict[int, dict[str, Any]]:
    """The chains as `handoff/1` objects, by id and in order of import, in three queries."""
    loaded = {}
    for pk, answer, details in sql.fetch(chains.order_by("pk"), "pk", "answer", "details"):
        loaded[pk] = json.loads(details) | _present(answer=answer) | {"calls": []}
    if not loaded:
        return {}
    order = ("chain_id", "position")
    handed_on = None
    calls = models.Call.objects.filter(chain_id__in=list(loaded)).order_by(*order)
    for row in sql.fetch(calls, "chain_id", *_CALL_COLUMNS):
        pk, stage, scores, details, repeats, received, output, handoff, activity = row
        call = _present(
            stage=stage,
            input=handed_on if repeats else received,
            output=output,
            handoff=handoff,
            activity=activity and json.loads(activity),
            scores=scores and json.loads(scores),
        )
        loaded[pk]["calls"].append(call | json.loads(details or "{}"))
        handed_on = output if handoff is None else handoff
    checks = models.Check.objects.filter(chain_id__in=list(loaded)).order_by(*order)
    for pk, name, claimed, details in sql.fetch(checks, "chain_id", *_CHECK_COLUMNS):
        check = {"name": name, **_check_details(details)}
        if claimed is not None:
            check["claimed"] = bool(claimed)
        loaded[pk].setdefault("checks", []).append(check)
    return loaded


def load(chains: QuerySet[models.Chain]) -> dict[int, Chain]:
    return {pk: restore(data) for pk, data in load_json(chains).items()}


# A task's checks are the same under every model and condition.
@lru_cache(maxsize=4096)
def _check_details(text: str | None) -> dict[str, Any]:
    return dict(json.loads(text or "{}"))


def _call_rows(calls: list[dict[str, Any]]) -> Iterator[Row]:
    handed_on = None
    for call in calls:
        stage, output = call.pop("stage"), call.pop("output")
        received, handoff = call.pop("input", None), call.pop("handoff", None)
        scores, activity = (_json_or_null(call.pop(name, None)) for name in ("scores", "activity"))
        repeats = received is not None and received == handed_on
        received = None if repeats else received
        yield stage, scores, _json_or_null(call), repeats, received, output, handoff, activity
        handed_on = output if handoff is None else handoff


def _json_or_null(value: Any) -> str | None:
    return to_json(value) if value else None


def _present(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
