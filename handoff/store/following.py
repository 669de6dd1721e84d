"""Notes and pins follow their record when an upload is read again, to the chain that it becomes."""

from collections import defaultdict

from handoff.models import Chain, Holding, Pin, Review, Upload
from handoff.store import anchors, chains, history, pins, sql

State = Holding.State


def pin(upload: Upload) -> None:
    """A note whose own chain is gone is tied to the upload's chain that shows it."""
    placed = anchors.placed(anchors.near(upload.chains.all()))
    shown: list[tuple[int, Review | Pin]] = [(pk, review) for (pk, _, _), review in placed.items()]
    pinned = Pin.objects.filter(experiment__uploads=upload).exclude(fingerprint="")
    shown += [(found.pk, each) for each in pinned if (found := anchors.chain_of(each))]
    for pk, review in shown:
        own = Chain.stored.filter(experiment=review.experiment_id, fingerprint=review.fingerprint)
        if not own.exists() and (chain := upload.chains.filter(pk=pk).first()):
            _move(review, chain)


def follow(upload: Upload) -> None:
    """Call once the new reading is whole, and before the former one is dropped.

    A note stays where it is if an upload still gives its chain, or if no one chain is its heir.
    """
    former = upload.holdings.filter(state=State.FORMER)
    if not former.exists() or not (noted := _noted(upload)):
        return
    before: dict[str, set[int]] = defaultdict(set)
    after: dict[str, set[int]] = defaultdict(set)
    for origin, pk, state in sql.fetch(upload.holdings.all(), "origin", "chain_id", "state"):
        (before if state == State.FORMER else after)[origin].add(pk)
    for origin, old in before.items():
        for pk in old & noted.keys():
            if heir := _heir(pk, old, after[origin]):
                for review in noted.pop(pk):
                    _move(review, heir)


def _noted(upload: Upload) -> dict[int, list[Review | Pin]]:
    """By chain, the notes on those that only former readings hold."""
    noted = defaultdict(list)
    for experiment in upload.experiments.all():
        anchored: list[Review | Pin] = [*experiment.reviews.order_by("pk"), *experiment.pins.all()]
        for reviews in sql.in_parts(anchored):
            written_on = Chain.stored.filter(
                experiment=experiment, fingerprint__in=[review.fingerprint for review in reviews]
            )
            pks = dict(sql.fetch(written_on.filter(hidden=True), "fingerprint", "pk"))
            holdings = Holding.objects.filter(chain_id__in=list(pks.values()))
            still_held = history.held_by(holdings.exclude(state=State.FORMER))
            for review in reviews:
                if (pk := pks.get(review.fingerprint)) and pk not in still_held:
                    noted[pk].append(review)
    return noted


def _heir(pk: int, old: set[int], new: set[int]) -> Chain | None:
    """Where one record gives several chains, they are told apart by what the models wrote."""
    if len(old) > 1 or len(new) > 1:
        loaded = chains.load_json(Chain.stored.filter(pk__in=[pk, *new]))
        outputs = {key: [call["output"] for call in each["calls"]] for key, each in loaded.items()}
        new = {key for key in new if outputs[key] == outputs[pk]}
    return Chain.stored.get(pk__in=new) if len(new) == 1 else None


def _move(review: Review | Pin, chain: Chain) -> None:
    """Never onto one that its author has already written there."""
    if isinstance(review, Pin):
        Pin.objects.filter(pk=review.pk).update(**pins.anchor_of(chain))
        return
    there = Review.objects.filter(experiment=chain.experiment_id, fingerprint=chain.fingerprint)
    if not there.filter(author=review.author, check_name=review.check_name).exists():
        Review.objects.filter(pk=review.pk).update(**anchors.anchor_of(chain), is_moved=True)
