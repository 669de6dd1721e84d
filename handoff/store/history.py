"""Which chains are on view, and whose they are: a function of the uploads in their order.

Every record that an upload read is a holding of a stored chain. A holding is replaced if a later
upload with `replace` holds that identity, but not that very chain. The first holding that is not
replaced adds the chain, and the others are skipped. A chain that none adds is hidden, and one that
none holds is deleted. A run that this server hosted belongs to no upload, so none can do either.

Whoever edits the uploads or their holdings calls `settle`, with the experiment locked.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from django.db.models import OuterRef, QuerySet, Subquery

from handoff.models import Chain, Experiment, FactSegment, Holding, Upload, Verdict
from handoff.store import chains, sql
from handoff.store.chains import ChainRows
from handoff.store.columns import segments

State = Holding.State
# The uploads that are in effect, by id, and whether each replaces.
Order = dict[int, bool]


@dataclass(slots=True)
class _Stored:
    pk: int
    # None where it has neither id nor task, so that nothing says which run it is.
    identity: str | None
    upload: int | None
    hidden: bool
    # Each one's upload, id and state, in order.
    holdings: list[tuple[int, int, str]] = field(default_factory=list)


@dataclass
class Change:
    """Chains by id, as they leave the view or come into it."""

    leaving: list[int] = field(default_factory=list)
    coming: list[int] = field(default_factory=list)


def order_of(experiment: Experiment) -> Order:
    return dict(experiment.uploads.filter(waits=False).values_list("pk", "replace"))


def hold(experiment: Experiment, upload: Upload, batch: list[ChainRows]) -> list[int]:
    """Stores records that the upload has read. Returns the ids of new chains that need scoring."""
    same = Chain.stored.filter(
        experiment=experiment, fingerprint__in=sql.listed([rows.fingerprint for rows in batch])
    )
    pks = dict(sql.fetch(same, "fingerprint", "pk"))
    # Two files of one upload can hold the same chain, and the first adds it.
    new: dict[str, ChainRows] = {}
    for rows in batch:
        if rows.fingerprint not in pks:
            new.setdefault(rows.fingerprint, rows)
    ids = chains.insert(experiment, upload.pk, list(new.values()), hidden=upload.waits)
    pks.update(zip(new, ids, strict=True))
    first, again = ("waiting", "waiting") if upload.waits else ("added", "skipped")
    sql.insert(
        Holding,
        ("upload_id", "chain_id", "state", "origin"),
        [
            (
                upload.pk,
                pks[r.fingerprint],
                first if new.get(r.fingerprint) is r else again,
                r.origin,
            )
            for r in batch
        ],
    )
    if upload.waits:
        return []
    # New chains that neither replace nor can be replaced are rightly on view as they are.
    if len(new) < len(batch) or experiment.uploads.filter(replace=True, pk__gte=upload.pk).exists():
        settle(experiment, pks.values())
    return ids


def settle(experiment: Experiment, chain_ids: Collection[int]) -> Change:
    """Brings these chains, and all that they may replace, into line with the uploads."""
    order = order_of(experiment)
    change, unheld = Change(), []
    restated: dict[str, list[int]] = defaultdict(list)
    handed_over: dict[int, list[int]] = defaultdict(list)
    for chain, states in _fold(experiment, chain_ids, order):
        _note(change, chain, states)
        holders = [upload for upload, _, _ in chain.holdings]
        for (_, pk, before), state in zip(chain.holdings, states, strict=True):
            if state != before:
                restated[state].append(pk)
        if chain.upload is None:
            continue
        if not holders:
            unheld.append(chain.pk)
        elif chain.upload not in holders and State.ADDED not in states:
            handed_over[holders[0]].append(chain.pk)
    for state, pks in restated.items():
        for part in sql.in_parts(pks):
            Holding.objects.filter(pk__in=part).update(state=state)
    for upload, pks in handed_over.items():
        for part in sql.in_parts(pks):
            Chain.stored.filter(pk__in=part).update(upload=upload)
    taken = _take_over(restated[State.ADDED])
    chains.delete(unheld)
    if unheld:
        # Their words go with them. The other chains of these segments are followed again.
        near = {"first__lte": max(unheld), "last__gte": min(unheld)}
        FactSegment.objects.filter(experiment=experiment, **near).delete()
    for hidden, pks in ((True, change.leaving), (False, change.coming)):
        for part in sql.in_parts(pks):
            Chain.stored.filter(pk__in=part).update(hidden=hidden)
            Verdict.stored.filter(chain_id__in=part).update(hidden=hidden)
    if changed := {*change.leaving, *change.coming, *taken}:
        segments.changed(experiment, changed)
        experiment.mark_changed()
    return change


def foresee(experiment: Experiment, upload: Upload, in_effect: bool) -> Change:
    """What would change if the upload came into effect, or ceased to be."""
    order = order_of(experiment) | {upload.pk: upload.replace}
    if not in_effect:
        del order[upload.pk]
    change = Change()
    for chain, states in _fold(experiment, held_by(upload.holdings.all()), order):
        _note(change, chain, states)
    return change


def held_by(holdings: QuerySet[Holding]) -> set[int]:
    return {pk for (pk,) in sql.fetch(holdings, "chain_id")}


def _note(change: Change, chain: _Stored, states: list[str]) -> None:
    hidden = chain.upload is not None and State.ADDED not in states
    if hidden != chain.hidden:
        (change.leaving if hidden else change.coming).append(chain.pk)


def _fold(
    experiment: Experiment, chain_ids: Collection[int], order: Order
) -> Iterator[tuple[_Stored, list[str]]]:
    """Each chain, with the states that its holdings have under this order."""
    stored = _load(experiment, chain_ids)
    replacers: dict[str | None, set[int]] = defaultdict(set)
    for chain in stored:
        if chain.identity:
            replacers[chain.identity].update(u for u in _holders(chain) if order.get(u))
    for chain in stored:
        may_replace = replacers[chain.identity] if chain.upload is not None else set()
        replaced_at = max(may_replace.difference(_holders(chain)), default=0)
        states: list[str] = []
        is_added = chain.upload is None
        for upload, _, before in chain.holdings:
            if before == State.FORMER:
                states.append(before)
            elif upload not in order:
                states.append(State.WAITING)
            elif upload < replaced_at:
                states.append(State.REPLACED)
            else:
                states.append(State.SKIPPED if is_added else State.ADDED)
                is_added = True
        yield chain, states


def _holders(chain: _Stored) -> Iterator[int]:
    return (upload for upload, _, state in chain.holdings if state != State.FORMER)


def _load(experiment: Experiment, chain_ids: Collection[int]) -> list[_Stored]:
    """Those of the chains that are the experiment's, with all others of the same identities."""
    stored = dict(_among(experiment, "pk", sorted(chain_ids)))
    if experiment.uploads.filter(replace=True).exists():
        identities = {chain.identity for chain in stored.values() if chain.identity}
        stored.update(_among(experiment, "identity", list(identities)))
    for part in sql.in_parts(sorted(stored)):
        holdings = Holding.objects.filter(chain_id__in=part)
        for chain, *holding in sorted(sql.fetch(holdings, "chain_id", "upload_id", "pk", "state")):
            stored[chain].holdings.append(tuple(holding))
    return list(stored.values())


def _among(
    experiment: Experiment, column: str, values: list[int] | list[str]
) -> Iterator[tuple[int, _Stored]]:
    columns = ("pk", "experiment_id", "identity", "label", "task", "upload_id", "hidden")
    for part in sql.in_parts(values):
        # Not filtered by experiment, or the database may walk all its chains for each part.
        found = sql.fetch(Chain.stored.filter(**{f"{column}__in": part}), *columns)
        for pk, experiment_id, identity, label, task, upload, hidden in found:
            if experiment_id == experiment.pk:
                is_named = label is not None or task is not None
                yield pk, _Stored(pk, identity if is_named else None, upload, bool(hidden))


def _take_over(holding_ids: list[int]) -> list[int]:
    """A chain names the upload, and the place in its files, that adds it. Returns their ids."""
    adding = Holding.objects.filter(chain=OuterRef("pk"), state=State.ADDED)
    taken: list[int] = []
    for part in sql.in_parts(holding_ids):
        taken += (pks := held_by(Holding.objects.filter(pk__in=part)))
        Chain.stored.filter(pk__in=pks).update(
            upload=Subquery(adding.values("upload")), origin=Subquery(adding.values("origin"))
        )
    return taken
