"""Whatever reads many chains holds only a few of them at a time."""

import tracemalloc

import pytest

from handoff.models import Chain
from handoff.store import chains
from tests.chains import chain, rescore, store, table_rows

pytestmark = pytest.mark.django_db
TEXT = "Meet soon. " * 20_000
COUNT = 40


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(chains, "BATCH_BYTES", 2 * len(TEXT) + 1_000)
    store([chain(f"task-{n}", calls=[{"output": TEXT}]) for n in range(COUNT)])


def peak_of(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("address", "each"),
    [
        ("/api/v1/experiments/relay/export/", b'"task-'),
        ("/experiments/relay/report/", b'<details class="card failing">'),
    ],
)
def test_a_download_holds_few_chains_at_once(large, client, address, each):
    parts, counts = iter(client.get(address).streaming_content), []
    # A report begins with Plotly's script.
    counts.append(next(parts).count(each))
    assert peak_of(lambda: counts.extend(part.count(each) for part in parts)) < 25 * len(TEXT)
    assert sum(counts) == COUNT


def test_a_rescore_holds_few_chains_at_once(large):
    soon = {"name": "day", "rule": {"type": "contains", "value": "soon"}}
    assert peak_of(lambda: rescore([soon])) < 20 * len(TEXT)
    assert table_rows()[0]["passed"] == COUNT


def test_chains_are_streamed_in_the_order_asked_and_missing_ones_are_left_out(monkeypatch):
    monkeypatch.setattr(chains, "BATCH_BYTES", 1)
    store([chain("a"), chain("b", calls=[], checks=[]), chain("c")])
    a, b, c = Chain.objects.order_by("pk").values_list("pk", flat=True)
    assert [each.task for _, each in chains.stream([c, c + 1, a, b], chains.load)] == list("cab")
