"""A judged rescore: its cost beforehand, a trial, and what it leaves unscored."""

import html
import json
import re

import pytest

import handoff
from handoff.jobs import queue, rescoring, runner, scoring
from handoff.models import Experiment, JudgeReply
from handoff.queries import flips
from handoff.queries.jobs import job_report, upload_standing
from handoff.store.checks import Revision, read_checks
from tests.chains import as_lines, chain, finish_jobs, rescore, store
from tests.judge.judged import DATED, counts, details, error, notes, says

pytestmark = pytest.mark.django_db
CHECKS = "/experiments/relay/checks/"
FORM = {"name": "day", "type": "judge", "rule.question": "Does it name a day?"}


def words(response):
    return " ".join(html.unescape(response.text).split())


def button(response, text):
    pattern = rf'<button formaction="([^"]+)"[^>]*> {text}'
    return re.search(pattern, words(response))[1].partition("#")[0]


def test_a_preview_spends_no_call_and_says_what_the_run_would(client, endpoint, monkeypatch):
    monkeypatch.setenv("HANDOFF_JUDGE_RUN_CALLS", "10")
    store(notes(12) + notes(2))
    page = words(client.get(f"{CHECKS}edit/", FORM | {"action": "preview"}))
    assert "14 of 14 chains need a model's answer" in page
    assert "Chains with the same text share a call." in page
    assert "The judge would get 12 calls: about 1,600 tokens" in page
    assert "over the limit of 10 calls a run: 2 would not be made" in page
    assert endpoint.requests == []


def test_the_forecast_counts_the_calls_already_made_today(client, endpoint, monkeypatch):
    monkeypatch.setenv("HANDOFF_JUDGE_DAY_CALLS", "5")
    store(notes(3))
    rescore([DATED])
    page = words(
        client.get(
            f"{CHECKS}edit/", FORM | {"name": "b", "rule.question": "?", "action": "preview"}
        )
    )
    assert "over the limit of 5 calls a day, with 2 left: 1 would not be made" in page


def try_on(client, count, form=FORM):
    preview = client.get(f"{CHECKS}edit/", form | {"action": "preview"})
    return client.post(button(preview, f"Try on {count}"), form, follow=True)


def test_a_trial_is_a_job_that_shows_ten_verdicts_and_the_rescore_reuses_them(client, endpoint):
    store(notes(14))
    endpoint.first = [says("")]
    page = try_on(client, 10)
    assert (endpoint.requests, page.context["values"]["rule.question"]) == (
        [],
        "Does it name a day?",
    )
    assert "Try the judge on relay" in words(client.get("/jobs/"))
    finish_jobs()
    polled = client.get(re.search(r'hx-get="([^"]+/trials/[^"]+)"', page.text)[1])
    again = re.search(rf'hx-get="([^"]+)"\s+hx-trigger="{polled["HX-Trigger"]} ', page.text)[1]
    assert "5 of 14 chains need" in words(client.get(html.unescape(again)))
    said = words(polled)
    assert (said.count("I looked for a day."), "hx-get" in said) == (9, False)
    assert "What stand-in says" in said and "The judge's reply was empty" in said
    passed, failed = re.search(
        r"Of 10 tried, (.) passed and (.) failed. The other 1 ", said
    ).groups()
    assert (int(passed), int(failed)) == (said.count("Pass."), said.count("Fail."))
    assert (len(endpoint.requests), counts()) == (10, (0, 0, 14, 0))
    client.post(button(page, "Rescore 14 chains"), FORM)
    finish_jobs()
    assert (len(endpoint.requests), counts()) == (15, (7, 14, 0, 14))


def test_a_trial_shows_each_text_once_and_only_the_check_that_is_edited(client, endpoint):
    store([each | {"task": task} for each in notes(2) for task in "abc"])
    rescore([DATED | {"name": "other", "rule": {"type": "judge", "question": "Is it soon?"}}])
    address, _ = try_on(client, 2).redirect_chain[-1]
    finish_jobs()
    rows = client.get(address).context["trial_table"].rows
    assert sorted([cell.text for cell in row[1:3]] for row in rows) == [
        ["fail", "Note 1: soon."],
        ["pass", "Note 0: Friday."],
    ]


def test_the_few_chains_that_were_tried_do_not_pass_for_the_preview(client, endpoint):
    store(notes(14))
    address, _ = try_on(client, 10).redirect_chain[-1]
    finish_jobs()
    page = words(client.get(address))
    assert "4 of 14 chains need a model's answer." in page and "another outcome" not in page


def test_a_trial_can_be_cancelled_and_only_from_its_experiment(client, endpoint):
    store(notes(2))
    store(notes(1), "other")
    address = try_on(client, 2).context["trial_url"]
    assert client.post(address.replace("relay", "other")).status_code == 404
    assert "The trial was cancelled" in words(client.post(address))
    finish_jobs()
    assert endpoint.requests == []


@pytest.mark.parametrize("verdict", ["PASS", "FAIL"])
def test_a_carried_checks_forecast_spans_the_fewest_calls_and_the_most(
    client, endpoint, monkeypatch, verdict
):
    calls = [{"stage": f"S{n}", "input": f"In {n}.", "output": f"Out {n}."} for n in range(3)]
    store([{"calls": calls}])
    asked = FORM | {"action": "preview", "carried": "on"}
    page = words(client.get(f"{CHECKS}edit/", asked))
    assert "would get 3 to 6 calls" in page and "within the limit" in page
    endpoint.answer = lambda _body: says(f"VERDICT: {verdict}")
    with monkeypatch.context() as patch:
        patch.setenv("HANDOFF_JUDGE_RUN_CALLS", "5")
        page = words(client.get(f"{CHECKS}edit/", asked))
    assert "may be over the limit of 5 calls a run: up to 1 would not be made" in page
    rescore([DATED | {"carried": True}])
    assert len(endpoint.requests) == {"PASS": 3, "FAIL": 6}[verdict]


def test_a_retry_says_which_chains_have_since_been_answered(client, endpoint):
    store(notes(3))
    endpoint.first = [says("")]
    rescore([DATED])
    store(notes(3), "other")
    rescore([DATED], "other")
    retry = words(client.get(f"{CHECKS}edit/?action=again"))
    assert "1 of these chains needs no call" in retry and "Retry 1 chain" in retry


def test_a_retry_counts_each_chain_once_however_few_the_preview_tries(
    client, endpoint, monkeypatch
):
    store(notes(8))
    endpoint.answer = lambda body: "soon" in str(body) and says("" if "?!" in str(body) else "Eh.")
    rescore([DATED, {"name": "other", "rule": {"type": "judge", "question": "Well?!"}}])
    monkeypatch.setattr(flips, "MAX_CHAINS", 3)
    tab, retry = client.get(CHECKS), client.get(f"{CHECKS}edit/?action=again")
    assert [len(cause.rows) for cause, _ in tab.context["causes"]] == [4, 4]
    assert all("no verdict for 4 chains." in words(page) for page in (tab, retry))
    assert "Retry 4 chains" in words(retry)
    compared = client.get("/experiments/relay/compare/?score=check.day&by=task")
    assert "model-labelled: 4 of 4." in compared.text


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ('So:\n```json\n{"reason": "It does.", "verdict": "PASS"}\n```', "So: It does."),
        ('{"verdict": "PASS", "why": {"steps": ["Read.", "Found."], "n": 2}}', "Read. Found. n: 2"),
        ('It has {"day": 5}. VERDICT: PASS', 'It has {"day": 5}. VERDICT: PASS'),
    ],
)
def test_reasoning_is_kept_as_words(endpoint, reply, reason):
    store(notes(1))
    endpoint.first = [says(reply)]
    rescore([DATED])
    assert details() == [reason]


def test_labelling_starts_on_the_judged_check_which_is_wholly_model_labelled(client, endpoint):
    store([chain("a"), chain("b", passes=False)])
    assert "/notes/" in client.get(CHECKS).text
    assert client.get(CHECKS).context["label_url"].endswith("/labelling/")
    rescore([DATED | {"name": "judged"}])
    tab = client.get(CHECKS).context
    assert tab["label_url"].endswith("?on=judged")
    assert tab["checks"][-1]["rate"].basis == "model-labelled"
    assert (
        client.get("/experiments/relay/notes/").context["agreement"]["found"].subject[0] == "judged"
    )


def test_a_link_cannot_start_a_trial(client, endpoint):
    store(notes(2))
    client.get(f"{CHECKS}edit/", FORM | {"action": "preview", "trial": "yes"})
    assert endpoint.requests == []


def test_faults_are_listed_by_cause_and_can_be_retried(client, endpoint, monkeypatch):
    monkeypatch.setenv("HANDOFF_JUDGE_RUN_CALLS", "4")
    monkeypatch.setenv("HANDOFF_JUDGE_PARALLEL", "1")
    monkeypatch.setattr(scoring, "BATCH_CHAINS", 4)
    store([*notes(7), chain(condition="c", error="timeout")])
    endpoint.first = [says("No idea."), says("Not for me."), error(401)]
    report = job_report(rescore([DATED]))
    assert (report["status"], report["scored"], report["unanswered"]) == ("done", 8, 6)
    assert "A model gave no answer for 6." in client.get("/jobs/").text
    tab = client.get(CHECKS)
    opened = {
        c.reason: len(client.get(href).context["table"].rows) for c, href in tab.context["causes"]
    }
    assert opened == {
        "the judge's limit of 4 calls a run is reached": 3,
        "the judge's reply has no single verdict": 2,
        "the judge's endpoint answered HTTP 401; check HANDOFF_JUDGE_KEY": 1,
    }
    monkeypatch.delenv("HANDOFF_JUDGE_RUN_CALLS")
    retry = client.get(re.search(r'href="([^"]+)">Retry these', words(tab))[1])
    assert "The judge would get 6 calls" in words(retry)
    assert all("no verdict for 6 chains." in words(page) for page in (tab, retry))
    client.post(button(retry, "Retry 6 chains"))
    finish_jobs()
    assert (counts(), len(endpoint.requests)) == ((4, 7, 0, 7), 10)
    assert "Retry these" not in client.get(CHECKS).text


def test_causes_keep_to_the_filter_and_a_rules_own_is_not_retried(client):
    lost = [{"name": "day", "rule": {"type": "contains", "value": "x"}, "stage": "Z"}]
    store([chain(task, condition, checks=lost) for task in "ab" for condition in "xy"])
    tab = client.get(CHECKS, {"where": "condition=x"})
    [(cause, href)] = tab.context["causes"]
    assert (cause.reason, len(cause.rows)) == ("the chain has no stage “Z”", 2)
    assert len(client.get(href).context["table"].rows) == 2
    assert "Retry these" not in tab.text


def test_an_import_says_how_many_chains_lack_an_answer():
    [note] = upload_standing(store([chain(checks=[DATED]), chain("b")]))["notes"]
    assert note["text"].endswith("no answer for on import (the Checks tab says why): 1.")


def test_a_carried_statement_is_judged_at_each_stage_once(client, endpoint):
    rule = {"type": "states", "value": "It is on the day before Saturday.", "by": "judge"}
    store([chain(passes=False, checks=[{"name": "day", "rule": rule, "carried": True}])])
    rows = client.get("/api/v1/experiments/relay/survival/").json()["rows"]
    assert [(row["held"], row["first_lost"]) for row in rows] == [(1, 0), (0, 1), (0, 0)]
    assert (counts(), len(endpoint.requests)) == ((0, 1, 0, 1), 2)


def test_a_cancel_stops_the_calls_and_keeps_the_replies(endpoint, monkeypatch):
    monkeypatch.setenv("HANDOFF_JUDGE_PARALLEL", "1")
    store(notes(9))
    job, seen = rescoring.start(Experiment.objects.get(), Revision(read_checks([DATED]))), []

    def cancel_after_two():
        if JudgeReply.objects.count() == 2 and not seen:
            seen.append(job_report(job)["note"])
            queue.cancel(job)

    runner.run_to_end(job, cancel_after_two)
    assert seen == ["calls to the judge so far: 2"]
    assert (job.state, JudgeReply.objects.count(), details()) == ("cancelled", 3, [])


def test_the_commands_say_the_cost_and_what_is_left(product, endpoint, tmp_path):
    product.env |= {"HANDOFF_JUDGE_URL": endpoint.url, "HANDOFF_JUDGE_MODEL": "stand-in"}
    product.env["HANDOFF_JUDGE_RUN_CALLS"] = "2"
    file = tmp_path / "notes.jsonl"
    file.write_bytes(as_lines(each | {"checks": [DATED]} for each in notes(5)))
    scored = json.loads(product.run("score", file, "--format", "json").stdout)["chains"]
    assert [each["outcome"] for each in scored] == ["pass", "fail", *["unscored"] * 3]
    product.run("import", file)
    assert "would get 3 calls" in product.run("rescore", "notes", "--dry-run").stderr
    said = product.run("rescore", "notes").stderr
    assert "over the limit of 2 calls a run: 1 would not be made" in said
    assert "Unscored in 1: the judge's limit of 2 calls a run is reached" in said
    assert len(endpoint.requests) == 6


def test_the_python_client_warns_of_what_is_left(server):
    server.upload(as_lines(notes(2)), experiment="never-judged")
    with pytest.warns(UserWarning, match="Chains that a model gave no answer for: 2."):
        handoff.Client(server.url).rescore("never-judged", [DATED])
