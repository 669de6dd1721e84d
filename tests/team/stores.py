"""A store with a row in every table, and a way to compare two stores."""

import uuid
from datetime import UTC, datetime

from django.apps import apps
from django.db import models

from handoff.models import FactSegment, Segment
from handoff.models.fields import JSONText
from tests.chains import chain, store

AWKWARD = 'tab\t, "quote", back\\slash, \\N, line\r\nbreak, \u2028, 会議, 🙂'
SAMPLES = {
    JSONText: {"z": [10**30, 1.0, AWKWARD], "a": None},
    models.TextField: AWKWARD,
    models.CharField: "x",
    models.BinaryField: b"\x00\xff",
    models.BooleanField: True,
    models.IntegerField: 7,
    models.FloatField: 0.1 + 0.2,
    models.DateTimeField: datetime(2030, 1, 2, 3, 4, 5, 678901, UTC),
    models.UUIDField: uuid.UUID(int=5),
}


def every_model():
    return apps.get_models(include_auto_created=True)


def fill_every_table():
    """Whatever an import leaves empty gets an invented row, so new models are tried too."""
    store([chain("a", answer=AWKWARD), chain("b", "template", passes=False)])
    for model in every_model():
        _a_row_of(model)


def _a_row_of(model):
    fields = [field for field in model._meta.concrete_fields if not field.auto_created]
    return model.objects.first() or model.objects.create(**{f.name: _sample(f) for f in fields})


def _sample(field):
    if field.is_relation:
        return None if field.null else _a_row_of(field.related_model)
    return next(value for kind, value in SAMPLES.items() if isinstance(field, kind))


def contents():
    return {
        model._meta.label_lower: list(model.objects.order_by("pk").values())
        for model in every_model()
        # They come and go by themselves.
        if model not in (Segment, FactSegment)
    }
