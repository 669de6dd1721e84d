"""Which chain on view a review belongs to.

It is the very chain that it was written on. If that is gone, it is the chain with the same identity
and count: the one from a file of the same name, or else the only one. A chain with neither id nor
task is known only by its file. Where this leaves a doubt, the review waits for its chain's return.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.db.models import QuerySet

from handoff.models import Call, Chain, Pin, Review
from handoff.store import sql

# A chain's id, and the review's check and author.
Place = tuple[int, str | None, str]
Anchored = TypeVar("Anchored", Review, Pin)


def anchor_of(chain: Chain) -> dict[str, Any]:
    """The fields that tie a review to this chain."""
    copied = ("experiment_id", "identity", "nth", "fingerprint", "origin")
    own = [
        v for name, v in chain.factors.items() if name != "route" and not name.startswith("model.")
    ]
    names = [chain.label or chain.task, *own]
    title = " · ".join(str(name) for name in names if name is not None)
    return {name: getattr(chain, name) for name in copied} | {"title": title}


def texts_of(chain_ids: Sequence[int]) -> dict[int, str]:
    """For each chain, a hash of what a person judges. Its factors, checks and claims may change."""
    hashes = {}
    for part in sql.in_parts(chain_ids):
        for pk, answer in sql.fetch(Chain.stored.filter(pk__in=part), "pk", "answer"):
            hashes[pk] = hashlib.sha256(sql.canonical(answer))
        calls = Call.objects.filter(chain__in=part).order_by("chain", "position")
        for pk, *texts in calls.values_list("chain", "input", "output", "handoff").iterator(100):
            hashes[pk].update(sql.canonical(texts))
    return {pk: found.hexdigest()[:32] for pk, found in hashes.items()}


def placed(reviews: QuerySet[Review]) -> dict[Place, Review]:
    """Those whose chain is on view. One written on that very chain has the first claim."""
    if not (stored := list(reviews.order_by("pk"))):
        return {}
    chains = Chain.objects.filter(experiment__in={review.experiment_id for review in stored})
    same = chains.filter(fingerprint__in=reviews.values("fingerprint"))
    pks = {tuple(key): pk for pk, *key in sql.fetch(same, "pk", "experiment_id", "fingerprint")}
    places, left = {}, []
    for review in stored:
        if pk := pks.get((review.experiment_id, review.fingerprint)):
            places[pk, review.check_name, review.author] = review
        else:
            left.append(review)
    if left:
        alike = chains.filter(
            identity__in=reviews.values("identity"), nth__in=reviews.values("nth")
        )
        for pk, review in _heirs(left, alike):
            review.is_inherited = True
            places.setdefault((pk, review.check_name, review.author), review)
    return places


def near(chains: QuerySet[Chain]) -> QuerySet[Review]:
    """Every review that `placed` could put on these chains."""
    return Review.objects.filter(
        experiment__in=chains.values("experiment"), identity__in=chains.values("identity")
    )


def count_on(chains: QuerySet[Chain]) -> int:
    """How many reviews are shown on these chains."""
    if not (places := placed(near(chains))):
        return 0
    pks = set(chains.values_list("pk", flat=True))
    return sum(pk in pks for pk, _, _ in places)


def chain_of(pin: Pin) -> Chain | None:
    """A pinned transcript finds its chain as a review does."""
    chains = Chain.objects.filter(experiment=pin.experiment_id).defer("answer", "details")
    if same := chains.filter(fingerprint=pin.fingerprint).first():
        return same
    heirs = _heirs([pin], chains.filter(identity=pin.identity, nth=pin.nth))
    return chains.filter(pk__in=[pk for pk, _ in heirs]).first()


def _heirs(reviews: list[Anchored], chains: QuerySet[Chain]) -> Iterator[tuple[int, Anchored]]:
    in_file, named = defaultdict(list), defaultdict(list)
    columns = ("pk", "origin", "label", "task", "experiment_id", "identity", "nth")
    for pk, origin, label, task, *key in sql.fetch(chains, *columns):
        in_file[*key, _file_name(origin)].append(pk)
        if label is not None or task is not None:
            named[*key].append(pk)
    for review in reversed(reviews):
        key = [review.experiment_id, review.identity, review.nth]
        found = in_file[*key, _file_name(review.origin)] or named[*key]
        if len(found) == 1:
            yield found[0], review


def _file_name(origin: str) -> str:
    return origin.partition(", ")[0].rpartition("/")[2]
