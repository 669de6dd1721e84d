"""Pinning, editing and ordering findings, also from old pages and as two people."""

import pytest

from handoff.models import Chain, Pin
from handoff.store import pins
from tests.chains import as_lines, chain, store, upload_files
from tests.findings.support import PAGE, TAB, changes, design, opened, pin, report, sentences
from tests.team.people import account, browser

pytestmark = pytest.mark.django_db


def test_the_tab_is_out_of_sight_until_something_is_pinned(client):
    store(design())
    assert f'href="{TAB}"' not in client.get(PAGE).text
    pin(client, "  <b>x</b> “wins” 予定…\n")
    assert f'href="{TAB}"' in client.get(PAGE).text
    assert "1. &lt;b&gt;x&lt;/b&gt; “wins” 予定…</h2>" in client.get(TAB).text


def test_a_pin_keeps_the_filter_and_the_defaults_that_were_on_view(client):
    store(design() + design(model="large"))
    kept = pin(client, "s", "compare/?where=model=large")
    assert kept.state.split("&") == [
        "where=model%3Dlarge",
        "by=condition",
        "baseline=%28all+pairs%29",
        "score=chain.outcome",
    ]


@pytest.mark.parametrize(
    "part, title",
    [
        ("ranking", "Levels of condition, highest first"),
        ("reliability", "Reliability by condition"),
        ("tasks", "Task × condition, hardest first"),
        ("fate", "Among the tasks that pass under x"),
    ],
)
def test_each_part_of_compare_is_pinned_and_shows_a_change(client, part, title):
    store(design() + design(repeat=1))
    assert pin(client, "So it is.", f"compare/{part}/").title == title
    assert (changes(client), "1. So it is." in report(client)) == ([[]], True)
    store(design((7, 7), repeat=2))
    [changed] = changes(client)
    assert {len(change) for change in changed} == {3}


def test_a_form_sent_twice_gives_one_pin_and_never_drops_another_sentence(client):
    store(design())
    send = opened(client)
    assert [send(text).status_code for text in (" ", "x" * 2001, "a", "a")] == [400, 400, 302, 302]
    again = send("b")
    assert (again.status_code, ">b</textarea>" in again.text) == (409, True)
    assert sentences(client) == ["a"]


def test_figures_that_changed_under_an_open_form_are_not_pinned_unseen(client):
    store(design())
    send = opened(client)
    store(design((1, 1), repeat=1))
    reply = send("x wins")
    assert (reply.status_code, ">x wins</textarea>" in reply.text) == (409, True)
    assert not Pin.objects.exists()


def test_an_edit_does_not_overwrite_one_that_its_author_has_not_seen(client):
    store(design())
    form = {"action": "reword", "key": pin(client, "first").key, "seen": pins.version("first")}
    assert client.post(TAB, form | {"sentence": "ada’s"}).status_code == 302
    late = client.post(TAB, form | {"sentence": "bo’s"})
    assert (late.status_code, ">bo’s</textarea>" in late.text) == (409, True)
    assert sentences(client) == ["ada’s"]
    client.post(TAB, form | {"sentence": "bo’s", "seen": pins.version("ada’s")})
    assert sentences(client) == ["bo’s"]


def test_a_move_means_the_same_when_sent_twice_and_an_unpinned_finding_returns_to_its_place(client):
    store(design())
    a, b, c = (pin(client, text).key for text in "abc")
    for _ in range(2):
        client.post(TAB, {"action": "move", "key": c, "before": b})
    assert sentences(client) == ["a", "c", "b"]
    assert "Unpinned: c" in client.post(TAB, {"action": "unpin", "key": c}, follow=True).text
    assert sentences(client) == ["a", "b"]
    client.post(TAB, {"action": "restore", "key": c})
    client.post(TAB, {"action": "move", "key": a, "after": b})
    assert sentences(client) == ["c", "b", "a"]


def test_a_pin_past_the_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr(pins, "MAX_PINS", 1)
    store(design())
    pin(client, "a")
    assert "Unpin one first" in opened(client)("b").text


def test_a_viewer_reads_findings_and_is_offered_no_change():
    store(design())
    editor, viewer = browser(account("ed", "editor")), browser(account("vi"))
    key = pin(editor, "x wins").key
    shown = viewer.get(TAB).text
    assert ("pinned by ed" in shown, "Unpin<" in shown) == (True, False)
    assert "findings/new" not in viewer.get(PAGE).text
    assert viewer.post(TAB, {"action": "unpin", "key": key}).status_code == 403


def test_the_report_is_the_findings_in_order_with_only_their_methods(client):
    store(design())
    assert "Failing transcripts" in report(client)
    failing = Chain.objects.get(task="t7", factors__contains='"x"').pk
    pin(client, "B drops the day.", f"chains/{failing}/?follow=day&before=0&after=2")
    shown = report(client)
    assert ("Marked in each stage: day" in shown, "From hop to hop" in shown) == (True, True)
    assert "Wilson" not in shown
    pin(client, "x beats y.", "compare/")
    shown = report(client)
    assert shown.index("1. B drops the day.") < shown.index("2. x beats y.")
    assert ("McNemar's exact test" in shown, "Failing transcripts" in shown) == (True, False)
    for asked in ("?full=yes", "?by=condition", "?where=condition=x"):
        assert "Failing transcripts" in report(client, asked)


def test_an_export_carries_findings_to_another_store_and_its_report(client, product):
    store(design())
    pin(client, "x wins.")
    pin(client, "It holds.", f"chains/{Chain.objects.first().pk}/")
    exported, output = product.folder / "all.json", product.folder / "report.html"
    exported.write_bytes(client.get("/api/v1/experiments/relay/export/").getvalue())
    product.run("import", exported)
    product.run("report", "relay", "--output", output)
    shown = output.read_text()
    assert ("2. It holds." in shown, 'class="notice warn since"' in shown) == (True, False)
    product.run("report", "relay", "--full", "--output", output)
    assert "It holds." not in output.read_text()


def test_an_export_that_is_imported_twice_adds_its_findings_once(client):
    store(design())
    pin(client, "x wins.")
    exported = client.get("/api/v1/experiments/relay/export/?format=jsonl").getvalue()
    for _ in range(2):
        upload_files({"all.jsonl": exported}, "copy")
    copy = "/experiments/copy/findings/"
    assert (sentences(client, copy), changes(client, copy)) == (["x wins."], [[]])
    part = client.get("/api/v1/experiments/relay/export/?where=condition=x").getvalue()
    assert b"x wins." not in part


@pytest.mark.parametrize("value", ["ours", [1], [{"id": "a"}], {"a": 1}, None])
def test_a_header_field_of_that_name_that_holds_no_findings_is_kept_as_a_detail(value):
    header = {"format": "handoff/1", "experiment": "relay", pins.FIELD: value}
    upload = upload_files({"a.jsonl": as_lines([header, *design()])})
    assert upload.experiments.get().details == {pins.FIELD: value}


def test_a_pinned_solution_is_no_more_blamed_for_a_fact_left_out_than_on_its_page(client):
    problem = "Maria Lopez buys 35 pens at $4 each. How much does she pay?"
    calls = [{"input": problem, "output": "35 * 4 = 140"}, {"output": "Answer: 140"}]
    store([chain(calls=calls, checks=[])])
    page = f"chains/{Chain.objects.get().pk}/"
    pin(client, "Solved", page)
    for address in (PAGE + page, TAB):
        assert "Answer: " in client.get(address).text
        assert "dropped it" not in client.get(address).text.partition('class="stages')[2]


def test_a_pinned_transcript_has_its_outcome_and_blames_no_solver_for_a_fact(client):
    calls = [
        {"input": "Ann has 3 bags of 4 pears and 17 figs. How many pears?", "output": "3 * 4 = 12"}
    ]
    store(
        [chain(calls=calls, checks=[{"name": "sum", "rule": {"type": "contains", "value": "13"}}])]
    )
    page = client.get(PAGE + "chains/").context["chains"][0]["href"].removeprefix(PAGE)
    pin(client, "Plain.", page)
    assert ("venue fail" in report(client), "dropped" in report(client)) == (True, False)
    pin(client, "Followed.", page + "?phrase=17")
    assert "to leave out a fact is no fault" in report(client)


@pytest.mark.parametrize(
    ("checks", "badge"),
    [([], "scores only"), ([{"name": "tone", "rule": {"type": "no such rule"}}], "unscored")],
)
def test_a_pinned_transcript_with_scores_has_the_badge_of_its_page(client, checks, badge):
    store([chain() | {"checks": checks, "scores": {"fluency": 0.5}}])
    page = client.get(PAGE + "chains/").context["chains"][0]["href"].removeprefix(PAGE)
    pin(client, "Graded.", page)
    assert f"venue {badge}" in report(client)
