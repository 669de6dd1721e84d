"""A stand-in judge's answers, and what became of them."""

import json

from django.test import Client

from tests.chains import table_rows

DATED = {"name": "day", "rule": {"type": "judge", "question": "Does it name a day?"}}
KEY = "key-of-the-operator"


def says(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}, {}


def error(status, message="", **headers):
    return status, {"error": {"message": message}}, headers


def notes(count):
    """Chains with texts of their own. Every other one names the day."""
    texts = (f"Note {n}: {'soon' if n % 2 else 'Friday'}." for n in range(count))
    return [{"task": text, "condition": "c", "calls": [{"output": text}]} for text in texts]


def counts(slug="relay"):
    [row] = table_rows(slug)
    return row["passed"], row["scored"], row["unscored"], row["model_labelled"]


def exported(slug="relay", **query):
    return Client().get(f"/api/v1/experiments/{slug}/export/", query).getvalue()


def details(slug="relay"):
    rows = json.loads(exported(slug, rows="checks", format="json"))["rows"]
    return [row["detail"] for row in rows]
