"""The columns that pages count are a copy of the rows, and stay one."""

import gc
import weakref

import numpy as np
import pytest
from django.test.signals import template_rendered
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.jobs import scoring, uploads
from handoff.models import Experiment, Segment
from handoff.queries import experiments, measures, results
from handoff.queries.columns import Named
from handoff.queries.groups import Group
from handoff.queries.kept import Kept
from handoff.store.columns import kinds, layout, segments
from handoff.store.columns.kinds import Coded, Pairs, Runs
from tests.chains import chain, rescore, store, table_rows

objects = st.lists(st.dictionaries(st.sampled_from("abcé"), st.sampled_from(["x", "y", None])))
TAB_PAGES = ["", "compare/", "facts/", "table/", "chains/", "claims/", "checks/"]
SOON = {"name": "day", "rule": {"type": "contains", "value": "Meet"}}


def items(column):
    return [dict(column.item(row)) for row in range(len(column.ends))]


def loaded(*slugs):
    return results.load(*map(experiments.find, slugs or ["relay"]))


def tasks(start, stop):
    return [chain(f"task-{n}", passes=n % 2 == 0, id=f"№{n}") for n in range(start, stop)]


def counts():
    return [(row["chains"], row["passed"]) for row in table_rows()]


@pytest.fixture
def small_segments(db, monkeypatch):
    monkeypatch.setattr(scoring, "BATCH_CHAINS", 4)
    monkeypatch.setattr(segments, "FEWEST", 3)
    monkeypatch.setattr(segments, "MOST", 4)
    monkeypatch.setattr(segments, "_JOINED_AT_ONCE", 9)


@given(st.lists(objects, min_size=1, max_size=4), st.data())
def test_packing_joining_cutting_and_reordering_keep_every_value(parts, data):
    shape = Runs[Pairs[str, Coded[str | None]]]
    packed = [kinds.unpack(kinds.pack(kinds.named(part, Coded)), shape) for part in parts]
    joined, whole = Runs.joined(packed), [item for part in parts for item in part]
    assert items(joined) == whole
    count = data.draw(st.integers(0, len(whole)))
    assert items(joined.head(count)) == whole[:count]
    assert Named(joined.head(count)).names == list({n: 0 for item in whole[:count] for n in item})
    rows = np.array(data.draw(st.permutations(range(len(whole))))[:count], int)
    assert items(joined.take(rows)) == [whole[row] for row in rows]
    named = Named(joined)
    assert set(named.names_in(rows)) == {name for row in rows for name in whole[row]}
    assert named.having(lambda v: v == "x").tolist() == ["x" in item.values() for item in whole]
    found = np.nan_to_num(named.column("a", lambda v: v == "x"), nan=-1).tolist()
    assert found == [item["a"] == "x" if "a" in item else -1 for item in whole]


def test_codes_widen_when_the_parts_together_have_more_values_than_a_byte_holds():
    joined = Coded.joined([Coded.of(range(200)), Coded.of(range(150, 400))])
    assert [joined.item(row) for row in (0, 199, 200, 449)] == [0, 199, 150, 399]


def test_an_append_reads_only_its_own_segment(small_segments, monkeypatch):
    store(tasks(0, 12))
    assert counts() == [(12, 6)]
    store(tasks(12, 15))
    read = []
    monkeypatch.setattr(segments, "unpack", lambda *a: read.append(c := kinds.unpack(*a)) or c)
    assert counts() == [(15, 8)]
    assert list(map(len, read)) == [3]
    assert [loaded().value("id", row) for row in (0, 14)] == ["№0", "№14"]


def test_single_chains_share_a_segment(small_segments):
    for n in range(7):
        store(tasks(n, n + 1))
        assert counts() == [(n + 1, n // 2 + 1)]
    assert list(Segment.objects.order_by("last").values_list("size", flat=True)) == [3, 3, 1]


@pytest.mark.parametrize("lost", [[0], [1], [2], [0, 1, 2]])
@pytest.mark.parametrize("is_outdated", [False, True])
def test_missing_and_outdated_segments_are_made_again(small_segments, lost, is_outdated):
    store(tasks(0, 12))
    pks = list(Segment.objects.order_by("last").values_list("pk", flat=True))
    gone = Segment.objects.filter(pk__in=[pks[n] for n in lost])
    gone.update(version=0, data=b"") if is_outdated else gone.delete()
    assert counts() == [(12, 6)]
    assert list(Segment.objects.values_list("version", "size")) == [(layout.VERSION, 4)] * 3


def test_an_earlier_run_follows_an_upload_that_was_removed_after_it(small_segments):
    first = store(tasks(0, 5))
    store(tasks(3, 10))
    earlier = experiments.find("relay").run_id
    rescore([SOON])
    assert len(results.load(experiments.find("relay"), run_id=earlier)) == 10
    uploads.remove(first)
    assert counts() == [(7, 7)]
    before = results.load(experiments.find("relay"), run_id=earlier)
    assert before.passed.tolist() == [0, 1, 0, 1, 0, 1, 0]
    assert not before.has("upload_id", first.pk).any()


def test_a_segment_that_is_written_again_during_a_read_is_read_again(small_segments, monkeypatch):
    store(tasks(0, 5))
    fetch, coming = segments._fetch, [tasks(5, 6)]
    monkeypatch.setattr(
        segments, "_fetch", lambda *a: (coming and store(coming.pop()), fetch(*a))[1]
    )
    assert counts() == [(6, 3)]


def test_experiments_that_were_imported_in_turns_are_joined_in_order_of_import(db):
    for n, slug in enumerate(["one", "two", "one"]):
        store(tasks(n, n + 1), slug)
    both = loaded("two", "one")
    seen = [(both.value("experiment", row), both.value("id", row)) for row in range(3)]
    assert seen == [("one", "№0"), ("two", "№1"), ("one", "№2")]
    assert [both.marks.at(row)["day"].outcome for row in range(3)] == ["pass", "fail", "pass"]


def test_results_that_pages_have_shown_are_freed_as_soon_as_replaced(db, client, monkeypatch):
    store(
        [chain(f"t{n}", way, n % 3 > 0, claimed={"passed": True}) for n in range(4) for way in "ab"]
    )
    # The test client would keep each page's values.
    monkeypatch.setattr(template_rendered, "send", lambda **_: None)
    gc.disable()
    try:
        before = weakref.ref(loaded())
        for page in (*TAB_PAGES, "report/", "settings/results/", f"chains/{loaded().pks[0]}/"):
            assert b"</html>" in client.get(f"/experiments/relay/{page}").getvalue()
        assert client.get("/experiments/relay/?by=nothing").status_code == 400
        assert before() is loaded()
        store(tasks(4, 5))
        assert len(loaded()) == 9
        assert before() is None
    finally:
        gc.enable()


def test_what_was_used_longest_ago_goes_when_the_bytes_are_too_many():
    kept, made = Kept(25_000), []
    for key in "abacab":
        kept.get(key, lambda key=key: made.append(key) or np.zeros(10_000, np.uint8))
    assert made == ["a", "b", "c", "b"]
    assert 20_000 <= kept.nbytes <= 25_000


verdicts = st.dictionaries(st.sampled_from("abcd"), st.sampled_from([True, False, None]))
runs = st.tuples(st.sampled_from(["t1", "t2", "t3", None]), verdicts, st.sampled_from([None, "x"]))


@settings(max_examples=15)
@given(st.lists(runs, min_size=1, max_size=8))
@pytest.mark.django_db
def test_checks_with_the_same_marks_share_figures_that_are_each_ones_own(given_runs):
    slug = f"runs-{Experiment.objects.count()}"
    store(
        [
            chain(task, error=error, checks=[{"name": n, "claimed": v} for n, v in claims.items()])
            for task, claims, error in given_runs
        ],
        slug,
    )
    whole = Group(loaded(slug), loaded(slug).everything, {})
    alone = {
        name: whole.on(measures.check(whole.results, name))
        for _, claims, _ in given_runs
        for name in claims
    }
    [row] = table_rows(slug)
    figures = ("scored", "passed", "rate", "low", "high", "least", "unscored", "basis")
    assert {name: [check[each] for each in figures] for name, check in row["checks"].items()} == {
        name: [e.n, c.passed, e.mean, e.low, e.high, c.least.mean, c.unscored, c.basis or None]
        for name, c in alone.items()
        for e in [c.estimate]
    }
