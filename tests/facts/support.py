"""Relays whose facts are plain to see."""

import json

API, PAGE = "/api/v1/experiments/relay/", "/experiments/relay/"
SOURCE = "The budget is $950. The planting is on Friday. Quote the code KX-4471."
WITHOUT_DAY = "The budget is $950. Quote the code KX-4471."
CORRUPTED = "The budget is $35. Quote the code KX-4471."
PADDED = f"{SOURCE} Write to kim@example.org about the budget."


def relay(*outputs, source=SOURCE, **fields):
    """Each stage is given what the one before wrote."""
    calls = [
        {"stage": stage, "input": given, "output": output}
        for stage, given, output in zip("ABCDEF", (source, *outputs), outputs, strict=False)
    ]
    return {"task": "saplings", "condition": "plain", "calls": calls} | fields


def counts(client, **query):
    names = ("stage", "n", "kept", "changed", "lost", "invented")
    rows = client.get(f"{API}facts/", query).json()["rows"]
    return [tuple(row[name] for name in names) for row in rows]


def fact_rows(client, slug="relay"):
    address = f"/api/v1/experiments/{slug}/export/"
    response = client.get(address, {"rows": "facts", "format": "json"})
    return json.loads(b"".join(response.streaming_content))["rows"]
