"""Facts are followed on first need, and stay right whatever then happens to the chains."""

import pytest

from handoff.jobs import facts, queue, runner, uploads
from handoff.jobs.importing import start_import
from handoff.models import Experiment, FactSegment, Job
from handoff.readers.sources import from_bytes
from tests.chains import as_lines, finish_jobs, interrupt, map_again, rescore, store
from tests.facts.support import (
    API,
    CORRUPTED,
    PAGE,
    SOURCE,
    WITHOUT_DAY,
    counts,
    fact_rows,
    relay,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def half_done(client, monkeypatch):
    """Six chains in three batches, of which one has been followed."""
    monkeypatch.setattr(facts, "FEWEST_CHAINS", 2)
    store(relay(SOURCE, WITHOUT_DAY, repeat=n, condition="ab"[n % 2]) for n in range(6))
    assert "Following the facts" in client.get(f"{PAGE}facts/").text
    job = Job.objects.get(kind=Job.Kind.FACTS)
    runner.run(job.pk)
    runner.run(job.batches.earliest("pk").pk)
    return job


def test_an_import_follows_nothing_and_a_second_need_does_no_work(client):
    store([relay(SOURCE)])
    assert not FactSegment.objects.exists()
    counts(client)
    rescore()
    counts(client)
    assert Job.objects.filter(kind=Job.Kind.FACTS).count() == FactSegment.objects.count() == 1


def test_facts_follow_an_append_a_replacement_a_removal_and_a_new_mapping(client):
    first = store([relay(SOURCE, id="one")])
    assert counts(client) == [("A", 3, 3, 0, 0, 0)]
    store([relay(WITHOUT_DAY, id="two")])
    assert counts(client) == [("A", 6, 5, 0, 1, 0)]
    correction = store([relay(CORRUPTED, id="one")], replace=True)
    assert counts(client) == [("A", 6, 3, 1, 2, 0)]
    uploads.remove(correction)
    finish_jobs()
    assert counts(client) == [("A", 6, 5, 0, 1, 0)]
    assert FactSegment.objects.count() == 2
    map_again(first, None, model="other")
    assert counts(client, where="model=other") == [("A", 3, 3, 0, 0, 0)]


def test_what_a_later_task_shows_to_be_the_template_is_no_longer_a_fact(client):
    def task(name, day):
        source = f"You are agent QZ-9021. We meet on {day}."
        return relay(f"We meet on {day}.", source=source, task=name)

    store([task("a", "Friday")])
    assert len(fact_rows(client)) == 2
    store([task("b", "Monday")])
    assert [row["fact"] for row in fact_rows(client)] == ["Friday", "Monday"]
    assert FactSegment.objects.count() == 1


def test_another_version_of_the_finder_follows_them_again(client, monkeypatch):
    store([relay(SOURCE)])
    counts(client)
    before = FactSegment.objects.get().basis
    monkeypatch.setattr("handoff.store.facts.templates.VERSION", -1)
    Experiment.objects.get().mark_changed()
    assert counts(client) == [("A", 3, 3, 0, 0, 0)]
    assert FactSegment.objects.get().basis != before


def test_partial_results_say_so_on_the_page_and_in_a_download(client, half_done):
    page = client.get(f"{PAGE}facts/").text
    assert "they are of 2 of 6 chains" in page
    saved = client.get(f"{PAGE}facts/", {"table": "After each hop", "download": "md"})
    assert "Partial: 2 of 6 chains" in saved.text
    assert client.get(f"{PAGE}stamp/").text in page
    finish_jobs()
    assert client.get(f"{PAGE}stamp/").text not in page
    assert "artial" not in client.get(f"{PAGE}facts/").text


@pytest.mark.parametrize("page", ["compare/?score=facts.kept", "chains/?facts=lost"])
def test_a_page_that_needs_the_whole_waits_for_it(client, half_done, page):
    waiting = client.get(PAGE + page)
    assert (waiting.status_code, "2 of 6 chains" in waiting.text) == (202, True)
    assert waiting["Refresh"] == "1"
    finish_jobs()
    assert client.get(PAGE + page).status_code == 200


def test_a_stopped_job_stays_stopped_until_someone_resumes_it(client, half_done):
    client.post(f"{PAGE}facts/job/")
    assert "was stopped" in client.get(f"{PAGE}facts/").text
    assert not Job.objects.filter(state__in=Job.OPEN).exists()
    client.post(f"{PAGE}facts/job/", {"resume": ""})
    finish_jobs()
    assert queue.progress(Job.objects.filter(parent=None).latest("pk")) == (4, 4)
    assert counts(client)[-1] == ("B", 18, 12, 0, 6, 0)


def test_a_route_finishes_what_was_stopped(client, half_done):
    queue.cancel(half_done)
    assert counts(client)[-1] == ("B", 18, 12, 0, 6, 0)


@pytest.mark.parametrize("writes", [1, 0])
def test_a_batch_whose_worker_died_is_counted_once(client, half_done, writes):
    batch = half_done.batches.filter(state=Job.State.QUEUED).earliest("pk")

    def die():
        raise SystemExit

    if writes:
        with pytest.raises(SystemExit):
            interrupt(batch, writes, die)
    else:
        queue.claim(batch.pk)
    queue.abandon(Job.objects.get(pk=batch.pk))
    assert counts(client)[-1] == ("B", 18, 12, 0, 6, 0)
    assert FactSegment.objects.count() == 3


def test_facts_give_way_to_an_import(half_done):
    assert [family for family, _ in queue.first_of_each_family(but=[])] == [half_done.pk]
    job = start_import([from_bytes("more.jsonl", as_lines([relay(SOURCE)]))], "other").job
    assert queue.first_of_each_family(but=[]) == [(job.pk, job.pk)]


def test_an_experiment_can_be_deleted_while_its_facts_are_followed(client, half_done):
    assert client.delete(f"{API}?confirm=relay").status_code == 204
    assert not FactSegment.objects.exists()
    assert not Job.objects.exists()


def test_the_tab_lists_what_it_left_out_as_instructions(client):
    days = "Monday", "Friday"
    store([relay(day, source=f"You are <b>Ada</b>. Meet on {day}.", task=day) for day in days])
    counts(client)
    page = client.get(f"/experiments/{Experiment.objects.get().slug}/facts/").text
    assert "Left out as instructions: 1 sentence<" in page
    assert "You are &lt;b&gt;Ada&lt;/b&gt;." in page
