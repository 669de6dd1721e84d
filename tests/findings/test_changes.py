"""A pin says when its own data has changed, and outlasts whatever is done to uploads."""

import html
import re

import pytest

from handoff.jobs import administration
from handoff.models import Chain, Experiment
from handoff.store import experiments
from handoff.views.findings import exhibit
from tests.chains import chain, finish_jobs, map_again, rescore, store, upload_files
from tests.findings.support import TAB, changes, design, fields_of, pin, report, sentences
from tests.history.support import BY_ARM, BY_OTHER, ROWS

pytestmark = pytest.mark.django_db


def remove(client, upload):
    assert client.delete(f"/api/v1/uploads/{upload.pk}/").status_code < 300
    finish_jobs()


@pytest.mark.parametrize(
    ("page", "nth"),
    [
        *(("?", 0), ("compare/?", 0), ("compare/?", 1), ("table/?layout=grid&", 0)),
        *(("compare/charts/?", 0), ("compare/charts/?x=each.stage&", 0), ("facts/?fact=day&", 0)),
    ],
)
def test_only_its_own_data_changes_a_pin(client, page, nth):
    store(design() + design((5, 5), model="large"))
    pin(client, "s", f"{page}where=model=small&where=model=large", nth)
    store(design((0, 8), model="other"))
    administration.rename(Experiment.objects.get(), "renamed")
    tab = TAB.replace("relay", "renamed")
    assert changes(client, tab) == [[]]
    store(design((0, 8), repeat=1), "renamed")
    assert [type(each) for each in changes(client, tab) if each] == [list]


def test_a_comparison_across_experiments_starts_unchanged(client):
    store(design())
    store(design((1, 1)), "other")
    pin(client, "s", "compare/?with=other")
    assert changes(client) == [[]]


def test_a_display_name_changes_no_figure(client):
    store(design() + design((5, 5), model="large"))
    pin(client, "s")
    pin(client, "t", "compare/charts/?x=condition&colour=model")
    pin(client, "u", f"chains/{Chain.objects.first().pk}/")
    for page in ("compare/?by=condition", "table/?layout=grid", "facts/?fact=day"):
        pin(client, "v", page)
    names = {"condition": {"x": "Full"}, "model": {"large": "Big"}}
    experiments.set_details(Experiment.objects.get(), {"level_names": names})
    assert ">Full</a>" in client.get(TAB).text
    assert changes(client) == [[]] * 6


def test_the_verdict_and_the_headline_figure_lead_the_changes(client):
    store(design((8, 0)))
    pin(client, "s")
    pin(client, "t", "compare/")
    store(design((8, 7)), replace=True)
    overview, comparison = changes(client)
    assert [name for name, *_ in overview[:2]] == ["Verdict", "All chains · Pass rate"]
    assert ("is real" in overview[0][1], "may be chance" in overview[0][2]) == (True, True)
    assert overview[2] == ("Clear differences", "1 of 1", "0 of 1")
    assert comparison[1] == ("x · y · Finding", "b is lower", "not clear")


def test_a_pin_gives_each_caveat_once(client):
    store([*design(scores={"drift": 1}), chain("t9", "x", error="timeout", scores={"drift": 2})])
    pin(client, "s", "?score=drift")
    assert client.get(TAB).text.count("Runs that broke") == 1


def test_it_shows_the_figures_then_and_now_until_they_are_accepted(client):
    store(design())
    pin(client, "x wins")
    store([chain("t7", "x")], replace=True)
    then, now = "87.5% (7/8 · 53–98%)", "100% (8/8 · 68–100%)"
    assert changes(client)[0][-1] == ("x · Pass rate", then, now)
    assert f"x · Pass rate {then} {now}" in report(client)
    notice = client.get(TAB).text.partition("notice warn since")[2]
    form = fields_of(notice) | {"action": "accept"}
    later = store([chain("t8", "x")])
    assert client.post(TAB, form).status_code == 409
    remove(client, later)
    assert client.post(TAB, form).status_code == 302
    assert changes(client) == [[]]


def test_a_transcript_follows_its_replacement_and_a_rescore(client):
    store([chain()])
    pin(client, "s", f"chains/{Chain.objects.get().pk}/")
    correction = store([chain(passes=False)], replace=True)
    assert [name for name, *_ in changes(client)[0]] == ["Outcome", "Text", "Check day"]
    remove(client, correction)
    assert changes(client) == [[]]
    rescore([{"name": "day", "rule": {"type": "contains", "value": "Monday"}}])
    assert changes(client) == [[("Outcome", "pass", "fail"), ("Check day", "pass", "fail")]]


def test_a_transcript_follows_its_record_when_it_is_mapped_again(client):
    upload = upload_files({"rows.csv": ROWS}, mapping=BY_ARM)
    pin(client, "s", f"chains/{Chain.objects.get(task='a').pk}/?where=condition=short")
    map_again(upload, BY_OTHER)
    assert changes(client) == [[("Labels", "short", "x")]]


def test_a_pin_says_that_its_factor_is_gone(client):
    store(design())
    upload = store(design(factors={"hops": 1}) + design(factors={"hops": 2}))
    pin(client, "s", "compare/?by=hops")
    pin(client, "t", "?by=hops")
    pin(client, "u", "compare/charts/?x=condition&colour=hops")
    remove(client, upload)
    assert ["hops" in gone for gone in changes(client)] == [True, True, True]


def test_pins_keep_an_emptied_experiment_and_come_back_with_its_chains(client):
    upload = store(design())
    pin(client, "x wins")
    pin(client, "It holds", f"chains/{Chain.objects.first().pk}/")
    remove(client, upload)
    assert sentences(client) == ["x wins", "It holds"]
    assert changes(client) == ["There is no chain.", "Its chain is no longer in this experiment."]
    assert "x · Pass rate 87.5% (7/8 · 53–98%)" in report(client)
    store(design())
    assert changes(client) == [[], []]


def test_each_findings_figure_exports_its_own_data(client):
    store(design() + design((5, 5), model="large"))
    for page in ("compare/?where=model=small", "compare/?where=model=large", "", "compare/charts/"):
        pin(client, "s", page)
    links = re.findall(r'href="([^"]*figure=[^"]*download=csv)"', client.get(TAB).text)
    replies = [client.get(html.unescape(link)) for link in links]
    assert [reply.status_code for reply in replies] == [200] * 5
    assert len({reply.content for reply in replies}) == 5


def test_a_figure_whose_id_is_no_longer_made_is_known_by_its_name():
    then = [["old 1", "x", "1"], ["old 2", "y", "2"], ["old 3", "z", "3"]]
    now = [["new 1", "x", "1"], ["new 2", "y", "5"]]
    assert exhibit.changes(then, now) == [("y", "2", "5"), ("z", "3", "–")]
