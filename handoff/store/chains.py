"""Chains to rows of the database, and back."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Count, Min, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from handoff import models
from handoff.readers.results import Reading
from handoff.store import reviews, sql
from scoring import model_labels
from scoring.format import dump, restore, restore_check
from scoring.memo import Memo
from scoring.records import Chain, Check
from scoring.values import as_name

_CHAIN_COLUMNS = (
    *("label", "task", "repeat", "factors", "tokens", "grader_tokens", "latency_ms", "cost"),
    *("origin", "answer", "details"),
)
_CALL_COLUMNS = (
    *("stage", "scores", "details", "repeats_handoff"),
    *("input", "output", "handoff", "activity"),
)

# What is loaded at once, as UTF-8, unless one chain has more. In memory it takes up to four times.
BATCH_BYTES = 3 * 2**20

Row = tuple[Any, ...]
Loaded = TypeVar("Loaded")
_restored_checks: Memo[list[Check]] = Memo()


@dataclass(slots=True)
class ChainRows:
    """A chain made ready to insert, so that the work is done before the database is locked."""

    identity: str
    fingerprint: str
    size: int
    origin: str
    chain: Row
    calls: list[Row]
    checks: str | None
    reviews: list[dict[str, Any]]
    nth: int = 1


def nth_copy(fingerprint: str, count: int) -> str:
    """Equal chains in one file are all kept, so each is stored under its count among them."""
    return _digest(f"{fingerprint} {count}".encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def to_rows(chain: Chain, origin: str) -> ChainRows:
    data = dump(chain)
    reviewed = reviews.take_from(data) if reviews.FIELD in data else []
    # With or without a model's verdicts, it is the same chain.
    labelled = data.pop(model_labels.FIELD, None)
    content = sql.canonical(data)
    if labelled is not None:
        data[model_labels.FIELD] = labelled
    factors = chain.all_factors()
    # The stages' models are left out: a run that broke early is still the same run.
    levels = {name: as_name(level) for name, level in chain.factors.items()}
    labels = [factors.get("model"), chain.condition, levels, chain.task, chain.repeat, chain.id]
    usage = chain.usage()
    calls, checks = list(_call_rows(data.pop("calls"))), data.pop("checks", [])
    answer = data.pop("answer", None)
    return ChainRows(
        identity=_digest(sql.canonical(labels)),
        fingerprint=_digest(content),
        size=len(content),
        origin=origin,
        chain=(
            *(chain.id, chain.task, chain.repeat, sql.encode(factors)),
            *(usage.tokens, chain.grader_tokens(), usage.latency_ms, usage.cost),
            *(origin, answer, sql.encode(data)),
        ),
        calls=calls,
        checks=_json_or_null(checks),
        reviews=reviewed,
    )


class Numbering:
    """Gives an upload's chains their counts among equal ones in their file."""

    def __init__(self) -> None:
        self.file = ""
        self.seen: Counter[str] = Counter()

    def rows_of(self, item: Reading, slug: str) -> ChainRows:
        if item.file != self.file:
            self.file, self.seen = item.file, Counter()
        rows = to_rows(item.chain, ", ".join(filter(None, [item.file, item.where])))
        content, identity = slug + rows.fingerprint, slug + rows.identity
        self.seen[content] += 1
        self.seen[identity] += 1
        rows.nth = self.seen[identity]
        rows.fingerprint = nth_copy(rows.fingerprint, self.seen[content])
        return rows


def insert(
    experiment: models.Experiment,
    upload_id: int | None,
    batch: list[ChainRows],
    hidden: bool = False,
) -> list[int]:
    """Returns the new chains' ids. Call with the experiment locked."""
    own = models.Chain.stored.filter(experiment=experiment)
    stored = own.order_by("pk").values_list("pk", flat=True)
    newest, shared = stored.last() or 0, (experiment.pk, upload_id, hidden)
    sql.insert(
        models.Chain,
        ("experiment_id", "upload_id", "hidden", "identity", "nth", "fingerprint", *_CHAIN_COLUMNS),
        [(*shared, r.identity, r.nth, r.fingerprint, *r.chain) for r in batch],
    )
    ids = list(stored.filter(pk__gt=newest))
    numbered = list(zip(ids, batch, strict=True))
    sql.insert(
        models.Call,
        ("chain_id", "position", *_CALL_COLUMNS),
        [
            (pk, position, *call)
            for pk, rows in numbered
            for position, call in enumerate(rows.calls)
        ],
    )
    sql.insert(
        models.CheckList,
        ("chain_id", "checks"),
        [(pk, rows.checks) for pk, rows in numbered if rows.checks],
    )
    return ids


def delete(pks: list[int]) -> None:
    """Django's own cascade would first load every chain."""
    for part in sql.in_parts(pks):
        for relation in models.Chain._meta.related_objects:
            children = relation.field.model._base_manager
            children.filter(**{f"{relation.field.name}__in": part}).delete()
        sql.delete(models.Chain, part)


def count_repeats(upload: models.Upload) -> int:
    """The upload's chains that have the id, task and factors of an earlier one."""
    own = Q(upload=upload)
    named = models.Chain.objects.filter(experiment__in=list(upload.experiments.all()))
    groups = (
        named.exclude(label=None, task=None)
        .values("experiment", "identity")
        .annotate(size=Count("pk"), first=Min("pk"))
        .annotate(own=Count("pk", filter=own), own_first=Min("pk", filter=own))
        .filter(size__gt=1)
    )
    return sum(group["own"] - (group["own_first"] == group["first"]) for group in groups)


def stream(
    pks: Sequence[int], loader: Callable[[QuerySet[models.Chain]], dict[int, Loaded]]
) -> Iterator[tuple[int, Loaded]]:
    """Any number of chains through `load` or `load_json`: those on view, in the order given."""
    for batch in _batches(pks):
        loaded = loader(models.Chain.objects.filter(pk__in=sql.listed(batch)))
        yield from ((pk, loaded.pop(pk)) for pk in batch if pk in loaded)


def _batches(pks: Sequence[int]) -> Iterator[list[int]]:
    calls = models.Call.objects.filter(chain=OuterRef("pk")).values("chain")
    in_calls = calls.values(size=Sum(_length("input", "output", "handoff", "activity", "details")))
    in_all = _length("answer", "details", "check_list__checks") + Coalesce(Subquery(in_calls), 0)
    measured = models.Chain.stored.annotate(size=in_all)
    for part in sql.in_parts(pks):
        sizes = dict(sql.fetch(measured.filter(pk__in=sql.listed(part)), "pk", "size"))
        batch, size = list[int](), 0
        for pk in part:
            size += sizes.get(pk, 0)
            if batch and size > BATCH_BYTES:
                yield batch
                batch, size = [], sizes.get(pk, 0)
            batch.append(pk)
        yield batch


def _length(*columns: str) -> Any:
    return sum(map(sql.Bytes, columns[1:]), sql.Bytes(columns[0]))


def load_json(chains: QuerySet[models.Chain]) -> dict[int, dict[str, Any]]:
    """The chains as `handoff/1` objects, by id and in order of import, in two queries."""
    return {
        pk: data | {"checks": sql.decode(checks)} if checks else data
        for pk, (data, checks) in _fetch(chains).items()
    }


def load(chains: QuerySet[models.Chain]) -> dict[int, Chain]:
    return {
        pk: restore(data, _checks_of(checks or "[]"))
        for pk, (data, checks) in _fetch(chains).items()
    }


def _fetch(chains: QuerySet[models.Chain]) -> dict[int, tuple[dict[str, Any], str | None]]:
    """Each chain without its checks, and those as JSON text."""
    loaded = {}
    columns = ("pk", "answer", "details", "check_list__checks")
    for pk, answer, details, checks in sql.fetch(chains.order_by("pk"), *columns):
        data = sql.decode(details)
        if answer is not None:
            data["answer"] = answer
        data["calls"] = []
        loaded[pk] = data, checks
    if not loaded:
        return {}
    handed_on = None
    calls = models.Call.objects.filter(chain_id__in=sql.listed(list(loaded)))
    # Sorted here, since the database would copy every text to do it.
    for row in sorted(sql.fetch(calls, "chain_id", "position", *_CALL_COLUMNS)):
        pk, _, stage, scores, details, repeats, received, output, handoff, activity = row
        call = {"stage": stage}
        if repeats or received is not None:
            call["input"] = handed_on if repeats else received
        call["output"] = handed_on = output
        if handoff is not None:
            call["handoff"] = handed_on = handoff
        if activity:
            call["activity"] = sql.decode(activity)
        if scores:
            call["scores"] = sql.decode(scores)
        if details:
            call |= sql.decode(details)
        loaded[pk][0]["calls"].append(call)
    return loaded


def _checks_of(text: str) -> list[Check]:
    """A task's checks are the same under every model and condition, so its chains share them."""
    return list(_restored_checks.get(text, lambda: list(map(restore_check, sql.decode(text)))))


def _call_rows(calls: list[dict[str, Any]]) -> Iterator[Row]:
    handed_on = None
    for call in calls:
        stage, output = call.pop("stage"), call.pop("output")
        received, handoff = call.pop("input", None), call.pop("handoff", None)
        scores = _json_or_null(call.pop("scores", None))
        activity = _json_or_null(call.pop("activity", None))
        repeats = received is not None and received == handed_on
        received = None if repeats else received
        yield stage, scores, _json_or_null(call), repeats, received, output, handoff, activity
        handed_on = output if handoff is None else handoff


def _json_or_null(value: Any) -> str | None:
    return sql.encode(value) if value else None
