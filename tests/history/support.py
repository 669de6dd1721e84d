import re

from django.utils.html import strip_tags

from handoff.models import Chain
from handoff.queries import experiments
from handoff.store import anchors, reviews
from tests.chains import table_rows

ROWS = b"job,arm,other,ok,said\na,short,x,yes,one\nb,short,y,no,two\n"
CORRECTED = b"job,arm,other,ok,said\nb,short,y,yes,two again\n"
BY_ARM = {
    "task": "job",
    "condition": "arm",
    "stages": [{"name": "A", "output": "said"}],
    "claimed": {"passed": "ok"},
}
BY_OTHER = BY_ARM | {"condition": "other"}


def table(slug="relay", by="task"):
    """Each group's level, chains and passes."""
    return sorted((row[by], row["chains"], row["passed"]) for row in table_rows(slug, by))


def note(text, slug="relay", **which):
    found = Chain.objects.get(experiment__slug=slug, **which)
    reviews.save(experiments.find(slug), found.pk, {"note": text})


def notes(slug="relay"):
    """Those on view, each with its chain's task."""
    placed = anchors.placed(experiments.find(slug).reviews.all())
    return sorted((Chain.objects.get(pk=place[0]).task, r.note) for place, r in placed.items())


def words(response):
    return re.sub(r"\s+", " ", strip_tags(response.text))
