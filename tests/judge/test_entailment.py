"""`states` by the local model. The real one is used where the `[models]` extra is installed."""

import json

import pytest

from handoff.judge import entailment
from handoff.models import ScoringRun
from scoring.rules.asking import judged_by
from tests.chains import chain, rescore, store, table_rows, upload_files
from tests.judge.judged import counts, details, exported
from tests.scoring.test_states import SEATS, apply

pytestmark = pytest.mark.django_db
real = pytest.mark.skipif(not entailment.is_installed(), reason="the [models] extra is missing")


def stating(value, *outputs, **more):
    check = {"name": "said", "rule": {"type": "states", "value": value, "by": "model"}, **more}
    calls = [{"stage": stage, "output": text} for stage, text in zip("ABC", outputs, strict=False)]
    return chain(outputs[-1], calls=calls, checks=[check])


def test_without_the_extra_the_check_is_unscored_with_the_command(client, monkeypatch):
    monkeypatch.setattr(entailment, "is_installed", lambda: False)
    store([stating(SEATS, SEATS)])
    assert counts() == (0, 0, 1, 0)
    assert "pip install -e '.[models]'" in details()[0]
    editor = client.get("/experiments/relay/checks/edit/", {"edit": "said"})
    assert "The local model is not installed" in editor.text


def test_where_words_do_not_show_the_sentence_the_model_picks_it():
    text = "The shop is new. It opens daily. The shop welcomes canine visitors."
    with judged_by(None, lambda pair: 20 if "canine" in pair.premise else -9):
        result = apply("The shop allows dogs.", text, by="model")
    assert (result.outcome, result.basis) == ("pass", "model-labelled")
    assert text[slice(*result.span)] == "The shop welcomes canine visitors."


@real
@pytest.mark.parametrize(
    ("value", "text", "passed"),
    [
        (SEATS, "Lunch is at noon. There is room for 90 people to sit in the hall.", 1),
        ("The concert was cancelled.", "They called off the concert.", 1),
        ("The doctor bought a car.", "The physician purchased an automobile.", 1),
        (SEATS, "The hall seats 60.", 0),
        ("The venue is wheelchair accessible.", "The venue is not wheelchair accessible.", 0),
        ("Ticket prices rose in the spring.", "Ticket prices fell in the spring.", 0),
        (SEATS, "It is untrue that the hall seats 90.", 0),
        (SEATS, "", 0),
    ],
)
def test_the_real_model_reads_meaning(value, text, passed):
    store([stating(value, text)])
    assert counts() == (passed, 1, 0, 1)


@real
def test_its_scores_are_stored_and_its_verdicts_travel(client, monkeypatch):
    outputs = ("They called off the concert.", "The concert is cancelled.", "The concert is on.")
    store([stating("The concert was cancelled.", *outputs, carried=True)])
    assert ScoringRun.objects.get().judge == entailment.DEFAULT_MODEL
    monkeypatch.setattr(entailment, "is_installed", lambda: False)
    rescore()
    rows = client.get("/api/v1/experiments/relay/survival/").json()["rows"]
    assert [row["held"] for row in rows] == [1, 1, 0]
    monkeypatch.setenv("HANDOFF_FACT_MODEL", "another/model")
    upload_files({"export.json": exported()}, "copy")
    assert (table_rows("copy"), counts("copy")) == (table_rows(), (0, 1, 0, 1))


@real
def test_a_model_that_cannot_be_loaded_leaves_the_check_unscored(monkeypatch, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({}))
    monkeypatch.setenv("HANDOFF_FACT_MODEL", str(tmp_path))
    store([stating(SEATS, SEATS)])
    assert details()[0].startswith(f"the local model {tmp_path} cannot be loaded")
