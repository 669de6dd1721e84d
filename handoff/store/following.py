"""Notes follow their record when an upload is read again, to whatever chain it then becomes."""

from collections import defaultdict

from handoff.models import Chain, Holding, Review, Upload
from handoff.store import anchors, chains, history, sql

State = Holding.State


def pin(upload: Upload) -> None:
    """A note whose own chain is gone is tied to the upload's chain that shows it."""
    for (pk, _, _), review in anchors.placed(anchors.near(upload.chains.all())).items():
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


def _noted(upload: Upload) -> dict[int, list[Review]]:
    """By chain, the notes on those that only former readings hold."""
    noted = defaultdict(list)
    for experiment in upload.experiments.all():
        for reviews in sql.in_parts(list(experiment.reviews.order_by("pk"))):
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


def _move(review: Review, chain: Chain) -> None:
    """Never onto one that its author has already written there."""
    there = Review.objects.filter(experiment=chain.experiment_id, fingerprint=chain.fingerprint)
    if not there.filter(author=review.author, check_name=review.check_name).exists():
        Review.objects.filter(pk=review.pk).update(**anchors.anchor_of(chain))
