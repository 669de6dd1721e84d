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


@pytest.fixture
def traced(large):
    tracemalloc.start()
    yield tracemalloc.get_traced_memory
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("address", "each"),
    [
        ("/api/v1/experiments/relay/export/", b'"task-'),
        ("/experiments/relay/report/", b'<details class="card failing">'),
    ],
)
def test_a_download_holds_few_chains_at_once(traced, client, address, each):
    parts = client.get(address).streaming_content
    counts, held = zip(*((part.count(each), traced()[0]) for part in parts), strict=True)
    assert sum(counts) == COUNT
    # The ends of a report hold Plotly's script. Loading all at first would give no parts between.
    assert len(held) > 6
    assert max(held[1:-3]) - min(held[1:-3]) < 10 * len(TEXT)


def test_a_rescore_holds_few_chains_at_once(traced):
    soon = {"name": "day", "rule": {"type": "contains", "value": "soon"}}
    rescore([soon])
    assert traced()[1] < 20 * len(TEXT)
    assert table_rows()[0]["passed"] == COUNT


def test_chains_are_streamed_in_the_order_asked_and_missing_ones_are_left_out(monkeypatch):
    monkeypatch.setattr(chains, "BATCH_BYTES", 1)
    store([chain("a"), chain("b", calls=[], checks=[]), chain("c")])
    a, b, c = Chain.objects.order_by("pk").values_list("pk", flat=True)
    assert [each.task for _, each in chains.stream([c, c + 1, a, b], chains.load)] == list("cab")
