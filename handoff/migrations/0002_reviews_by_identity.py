"""A review leaves its chain's row for the chain's identity, and becomes the local reviewer's."""

from collections import Counter, defaultdict
from typing import Any

from django.db import migrations, models

BATCH = 500


def count_equal_chains(apps: Any, _editor: Any) -> None:
    chains = apps.get_model("handoff", "Chain").objects
    seen: Counter[tuple[Any, ...]] = Counter()
    by_count, last_file = defaultdict(list), None
    columns = ("pk", "upload_id", "origin", "experiment_id", "identity")
    uploaded = chains.exclude(upload=None).order_by("upload_id", "pk")
    for pk, upload, origin, *identity in uploaded.values_list(*columns).iterator():
        if (file := (upload, origin.partition(", ")[0])) != last_file:
            seen, last_file = Counter(), file
        seen[*identity] += 1
        if seen[*identity] > 1:
            by_count[seen[*identity]].append(pk)
    for nth, pks in by_count.items():
        for start in range(0, len(pks), BATCH):
            chains.filter(pk__in=pks[start : start + BATCH]).update(nth=nth)


def anchor_reviews(apps: Any, editor: Any) -> None:
    for review in apps.get_model("handoff", "Review").objects.select_related("chain"):
        chain = review.chain
        for name in ("identity", "nth", "fingerprint", "origin"):
            setattr(review, name, getattr(chain, name))
        names = [chain.label or chain.task, *chain.factors.values()]
        review.title = " · ".join(str(name) for name in names if name is not None)
        review.save()
    if editor.connection.vendor == "postgresql":
        # It alters no table that has checks pending.
        editor.connection.check_constraints()


def filled_later(name: str, field: Any) -> migrations.AddField:
    return migrations.AddField("review", name, field, preserve_default=False)


class Migration(migrations.Migration):
    dependencies = [("handoff", "0001_initial")]

    # Only a restore goes back, and it has emptied the tables.
    operations = [
        migrations.AddField("chain", "nth", models.IntegerField(default=1)),
        migrations.AddField("review", "nth", models.IntegerField(default=1)),
        migrations.AddField("review", "author", models.TextField(default="")),
        filled_later("identity", models.CharField(max_length=32, default="")),
        filled_later("fingerprint", models.CharField(max_length=32, default="")),
        filled_later("origin", models.TextField(default="")),
        filled_later("title", models.TextField(default="")),
        migrations.RunPython(count_equal_chains, migrations.RunPython.noop),
        migrations.RunPython(anchor_reviews, migrations.RunPython.noop),
        migrations.RemoveField("review", "chain"),
        migrations.AddIndex(
            "review", models.Index(fields=["identity", "experiment"], name="review_identity")
        ),
    ]
