"""After any edits, cancels and crashes, the tables are those of the uploads that remain."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import pytest
from django.db import transaction
from django.db.models.functions import Now
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from handoff.jobs import queue, runner, scoring, uploads
from handoff.jobs.importing import start_import
from handoff.models import Chain, Experiment, Holding, Job, Review, ScoringRun, Upload
from handoff.queries import impact
from handoff.queries.results import load
from handoff.readers.sources import from_bytes
from handoff.store import reviews
from handoff.store.columns import layout, segments
from handoff.store.uploads import versions
from tests.chains import as_lines, finish_jobs, interrupt, rescore, table_rows

BATCH = 2
records = st.lists(
    st.fixed_dictionaries(
        {
            "job": st.sampled_from(["a", "b", None]),
            "arm": st.just("short"),
            "other": st.sampled_from(["short", "x"]),
            "said": st.sampled_from(["yes", "no"]),
        }
    ),
    min_size=1,
    max_size=4,
)
columns = st.sampled_from(["arm", "other"])
slugs = st.sampled_from(["one", "one", "one", "two"])
fates = st.sampled_from(["whole", "whole", "cancelled", "crashed"])
picks = st.integers(0, 5)


def mapping(column):
    checks = [{"name": "agrees", "rule": {"type": "contains", "value": "yes"}}]
    stages = [{"name": "A", "output": "said"}]
    return {"task": "job", "condition": column, "stages": stages, "checks": checks}


class Crash(BaseException):
    pass


def crash():
    raise Crash


@dataclass
class Listed:
    records: list[dict]
    column: str
    slug: str
    replace: bool
    is_partial: bool = False

    def in_effect(self):
        """A cancel comes after the first batch, and a Replace acts only when it is whole."""
        return self.records[: 0 if self.replace else BATCH] if self.is_partial else self.records

    def start(self, records):
        source = from_bytes("runs.jsonl", as_lines(records))
        return start_import([source], self.slug, mapping(self.column), replace=self.replace)


def expected(history):
    """The plain way: each upload in turn, deleting what it replaces."""
    stored = Counter()
    for entry in history:
        read = Counter(
            # The column that the mapping does not use is kept, so it too tells chains apart.
            (entry.slug, r["job"], r[entry.column], r["said"], entry.column, r["other"])
            for r in entry.in_effect()
        )
        if entry.replace:
            named = {key[:3] for key in read if key[1]}
            stored = Counter({key: n for key, n in stored.items() if key[:3] not in named})
        stored |= read
    return stored


def tables():
    return {
        (slug, row["task"], row["condition"]): (row["chains"], row["passed"])
        for slug in Experiment.objects.values_list("slug", flat=True)
        for row in table_rows(slug, "task,condition")
    }


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.empty = transaction.savepoint()
        self.listed = {}
        self.notes = set()

    def pick(self, n):
        return Upload.objects.get(pk=list(self.listed)[n % len(self.listed)])

    def work(self, upload, fate):
        self.listed[upload.pk].is_partial = fate == "cancelled"
        if fate == "cancelled":
            interrupt(upload.job, 2, lambda: queue.cancel(upload.job))
            # What was read until then is scored by the next job that comes by.
            for experiment in upload.experiments.all():
                queue.enqueue(Job.Kind.CATCH_UP, run=experiment.current_run)
        elif fate == "crashed":
            with suppress(Crash):
                interrupt(upload.job, 2, crash)
            Job.objects.update(lease_until=Now() - queue.lease_time())
        finish_jobs()

    @initialize(records=records)
    def begin(self, records):
        self.add(records, "arm", "one", False, "whole")

    @rule(records=records, column=columns, slug=slugs, replace=st.booleans(), fate=fates)
    def add(self, records, column, slug, replace, fate):
        entry = Listed(records, column, slug, replace)
        upload = entry.start(records)
        self.listed[upload.pk] = entry
        self.work(upload, fate)

    @precondition(lambda self: self.listed)
    @rule(n=picks, records=st.none() | records, replace=st.booleans(), fate=fates)
    def add_version(self, n, records, replace, fate):
        entry = self.listed[self.pick(n).pk]
        self.add(records or entry.records, entry.column, entry.slug, replace, fate)

    @precondition(lambda self: self.listed)
    @rule(n=picks, column=columns, slug=slugs, fate=fates)
    def map_again(self, n, column, slug, fate):
        upload = self.pick(n)
        stays = upload.experiments.filter(slug=slug).exists()
        before = self.listed[upload.pk]
        for each in [upload, *(versions(upload) if stays else [])]:
            entry = self.listed[each.pk]
            # Other files that were mapped otherwise keep their own column.
            follows = entry.column == before.column or each.blob_ids() == upload.blob_ids()
            own = column if follows else entry.column
            self.listed[each.pk] = Listed(entry.records, own, slug, entry.replace)
        uploads.map_again(upload, mapping(column), slug, {})
        self.work(upload, fate)

    @precondition(lambda self: self.listed)
    @rule(n=picks)
    def remove(self, n):
        upload, before = self.pick(n), Chain.objects.count()
        foreseen = impact.of_removing(upload)
        assert uploads.remove(upload) == foreseen.leaving
        assert Chain.objects.count() == before - foreseen.leaving + foreseen.coming
        del self.listed[upload.pk]
        finish_jobs()

    @precondition(lambda self: any(entry.is_partial for entry in self.listed.values()))
    @rule()
    def resume(self):
        pk = next(pk for pk, entry in self.listed.items() if entry.is_partial)
        queue.retry(Job.objects.get(upload=pk))
        self.work(Upload.objects.get(pk=pk), "whole")

    @rule(n=picks)
    def write_note(self, n):
        if chains := list(Chain.objects.order_by("pk")):
            text, chain = f"note {len(self.notes)}", chains[n % len(chains)]
            reviews.save(chain.experiment, chain.pk, {"note": text}, author=text)
            self.notes.add(text)

    @rule(slug=slugs)
    def score_again(self, slug):
        """With a check that all pass, so that the tables stay comparable."""
        if experiment := Experiment.objects.filter(slug=slug).first():
            name = f"check {experiment.runs.count()}"
            rescore([{"name": name, "rule": {"type": "absent", "value": "never"}}], slug)

    @invariant()
    def the_tables_follow_from_the_list(self):
        cells = {}
        for key, n in expected(self.listed.values()).items():
            chains, passed = cells.get(key[:3], (0, 0))
            cells[key[:3]] = chains + n, passed + n * (key[3] == "yes")
        assert tables() == cells
        added = sum(upload.added for upload in Upload.objects.all())
        assert added == sum(chains for chains, _ in cells.values())

    @invariant()
    def every_note_is_kept_once_and_no_chain_without_a_holder(self):
        assert sorted(Review.objects.values_list("note", flat=True)) == sorted(self.notes)
        assert not Chain.stored.exclude(pk__in=Holding.objects.values("chain")).exists()

    @invariant()
    def every_runs_columns_are_its_rows(self):
        for run in ScoringRun.objects.select_related("experiment"):
            held = load(run.experiment, run_id=run.pk).columns
            made = layout.from_rows(run.verdicts.all())
            assert list(map(held.item, range(len(held)))) == list(map(made.item, range(len(made))))

    def teardown(self):
        reached = tables()
        transaction.savepoint_rollback(self.empty)
        for entry in self.listed.values():
            if entry.in_effect():
                runner.run_to_end(entry.start(entry.in_effect()).job)
        afresh = tables()
        transaction.savepoint_rollback(self.empty)
        assert reached == afresh


@pytest.mark.django_db
def test_the_tables_equal_those_of_importing_the_surviving_uploads(monkeypatch):
    monkeypatch.setattr(scoring, "BATCH_CHAINS", BATCH)
    monkeypatch.setattr(segments, "FEWEST", BATCH)
    monkeypatch.setattr(segments, "MOST", BATCH + 1)
    # Shrinking a sequence of imports takes many minutes.
    few = settings(max_examples=15, stateful_step_count=12, phases=[Phase.generate])
    run_state_machine_as_test(History, settings=few)
