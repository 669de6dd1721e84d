"""Reviews as the first release stored them, on the rows of their chains."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from handoff.models import Chain, Review

RELEASED = [("handoff", "0001_initial")]


@pytest.mark.django_db(transaction=True)
def test_a_released_review_takes_its_chains_count_and_the_local_reviewer():
    model = MigrationExecutor(connection).migrate(RELEASED).apps.get_model
    try:
        experiment = model("handoff.Experiment").objects.create(slug="relay")
        upload = model("handoff.Upload").objects.create()
        upload.experiments.add(experiment)
        same = {"identity": "i", "task": "venue", "factors": {"model": "small"}, "details": {}}
        for origin in ("a.jsonl, line 1", "a.jsonl, line 2", "b.jsonl, line 1"):
            chain = experiment.chains.create(
                upload=upload, fingerprint=origin, origin=origin, **same
            )
            chain.reviews.create(experiment=experiment, note=origin)
    finally:
        call_command("migrate", verbosity=0)
    assert [chain.nth for chain in Chain.objects.order_by("pk")] == [1, 2, 1]
    review = Review.objects.get(note="a.jsonl, line 2")
    assert (review.author, review.identity, review.nth) == ("", "i", 2)
    assert (review.fingerprint, review.title) == ("a.jsonl, line 2", "venue · small")
