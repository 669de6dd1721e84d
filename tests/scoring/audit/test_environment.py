import json
from collections import Counter
from decimal import Decimal
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from examples.agents.audit_agents import AGENTS
from scoring.audit import environment, world
from scoring.audit.arithmetic import calculate
from scoring.audit.episode import CRITERIA
from scoring.values import InvalidValue
from tests.scoring.audit.runs import Run, bases, play, score

FULL_MARKS = json.dumps({name: {"mark": 3, "why": "Sound."} for name in CRITERIA})
ENTRY = next(iter(world.generate(1).ledger))


def test_over_200_seeds_only_reading_the_documents_scores_well():
    results = {"careful": [], "flag-everything": [], "ledger-only": []}
    for seed in range(200):
        for agent, receipts in results.items():
            receipts.append(AGENTS[agent](Run(seed).call))
    assert {(r["outcome"], r["scores"]["outcome"], r["score"]) for r in results["careful"]} == {
        ("pass", 1.0, 1.0)
    }
    for agent, ceiling in (("flag-everything", 0.2), ("ledger-only", 0.4)):
        assert mean(receipt["scores"]["outcome"] for receipt in results[agent]) < ceiling
        assert {receipt["outcome"] for receipt in results[agent]} == {"fail"}


@pytest.mark.parametrize(
    ("agent", "failed"),
    [
        ("careless", ["rationale_bar", "policy_before_thresholds"]),
        ("fabricating", ["rationale_bar", "grounded_citations"]),
    ],
)
def test_each_flawed_agent_fails_for_its_own_reason(agent, failed):
    assert [check.name for check in score(play(agent)).checks if check.outcome == "fail"] == failed


@given(st.integers(0, environment.SEEDS - 1))
def test_a_seed_gives_one_world_of_17_defects_and_6_distractors(seed):
    made = world.generate(seed)
    assert made == world.generate.__wrapped__(seed)
    kinds = Counter(
        (made.ledger[entry]["match_status"], bool(truth["issue"]), truth["distractor"])
        for entry, truth in made.truth.items()
    )
    assert kinds == {
        ("exception", True, False): 17,
        ("exception", False, True): 6,
        ("matched", False, False): 37,
    }
    amounts = [Decimal(row["amount"]) for row in made.ledger.values()]
    assert all(amount > 5000 and amount.as_tuple().exponent == -2 for amount in amounts)


def test_the_ledger_is_the_same_whichever_exceptions_are_the_defects(monkeypatch):
    deal, original = world._deal, world.generate(5)
    swap = {"qty_variance": "near_price", "near_price": "po_exhausted"}
    swap |= {"line_total_mismatch": "under_allowance", "unit_price_variance": "near_quantity"}
    monkeypatch.setattr(world, "_deal", lambda random: [swap.get(k, k) for k in deal(random)])
    swapped = world.generate.__wrapped__(5)
    assert swapped.truth != original.truth
    assert swapped.ledger == original.ledger


def test_no_reply_tells_the_seed_or_whether_a_decision_was_right():
    run, seed = Run(987654321), "987654321"
    told = [environment.briefing(), run.call("get_policy"), run.call("query_ledger")]
    for row in told[-1]["rows"][:25]:
        told.append(run.call("open_document", {"document_id": row["invoice_id"]}))
        flag = {"entry_id": row["entry_id"], "decision": "flag", "issue": "no_po"}
        reply = run.call("disposition", {"entries": [flag]})
        assert reply == {"recorded": 1, "steps_left": told[-1]["steps_left"] - 1}
    assert seed not in json.dumps(told) and "distractor" not in json.dumps(told)
    assert run.call("submit")["seed"] == 987654321


def test_the_ledger_filters_orders_and_limits():
    run = Run()
    assert run.call("query_ledger", {"po_number": None})["matching"] == 4
    assert run.call("query_ledger", {"period": "1999-01"})["rows"] == []
    reply = run.call("query_ledger", {"order_by": "amount desc", "limit": 3})
    amounts = sorted(float(row["amount"]) for row in world.generate(1).ledger.values())
    assert [float(row["amount"]) for row in reply["rows"]] == amounts[:-4:-1]
    between = {"amount_gt": amounts[0], "amount_lt": amounts[3]}
    assert run.call("query_ledger", between)["matching"] == 2


def test_an_entry_lists_its_documents():
    run = Run()
    row = run.call("get_entry", {"entry_id": ENTRY})
    listed = run.call("list_documents", {"entry_id": ENTRY})["documents"]
    assert [item["document_id"] for item in listed] == [row["po_number"], row["invoice_id"]]


def test_all_eight_tools_have_valid_schemas():
    tools = environment.briefing()["tools"]
    for tool in tools:
        Draft202012Validator.check_schema(tool["inputSchema"])
    assert len(tools) == 8


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("peek", {}, "tool"),
        (["submit"], {}, "tool"),
        ("get_entry", ENTRY, "arguments"),
        ("get_entry", {"id": ENTRY}, "arguments"),
        ("get_entry", {"entry_id": "P-0"}, "arguments.entry_id"),
        ("open_document", {"document_id": ["a", "b"]}, "arguments.document_id"),
        ("query_ledger", {"limit": 201}, "arguments.limit"),
        ("query_ledger", {"amount_gt": float("nan")}, "arguments.amount_gt"),
        ("submit", {"summary": "x" * 5000}, "arguments.summary"),
        (
            "disposition",
            {"entries": [{"entry_id": ENTRY, "decision": "flag"}]},
            "arguments.entries[0].issue",
        ),
        (
            "disposition",
            {"entries": [{"entry_id": ENTRY, "decision": "approve"}] * 2},
            "arguments.entries[1].entry_id",
        ),
        (
            "disposition",
            {"entries": [{"entry_id": ENTRY, "decision": "approve", "evidence": [" "]}]},
            "arguments.entries[0].evidence[0]",
        ),
    ],
)
def test_a_malformed_call_names_the_field_and_costs_nothing(tool, arguments, field):
    run = Run()
    with pytest.raises(InvalidValue) as error:
        run.call(tool, arguments)
    assert str(error.value).partition(": ")[0] == field
    assert run.call("get_policy")["steps_left"] == 59


def test_the_last_step_is_kept_for_submit_and_nothing_follows_it():
    run = Run()
    for _ in range(59):
        run.call("get_policy")
    with pytest.raises(InvalidValue, match="kept for submit"):
        run.call("get_policy")
    receipt = run.call("submit")
    assert receipt["scores"] == {"outcome": 0, "process": 0, "rationale": 0}
    assert receipt["counts"] == {"true": 0, "false": 0, "missed": 17}
    with pytest.raises(environment.AlreadySubmitted):
        run.call("submit")


def test_the_last_disposition_counts_but_does_not_erase_a_fabrication():
    run = Run()
    flag = {"entry_id": ENTRY, "decision": "flag", "issue": "no_po", "evidence": ["INV-1"]}
    run.call("disposition", {"entries": [flag]})
    run.call("disposition", {"entries": [{"entry_id": ENTRY, "decision": "approve"}]})
    receipt = run.call("submit")
    assert receipt["counts"] == {"true": 0, "false": 0, "missed": 17}
    assert receipt["hard_fails"] == ["fabricated_citation"]


@pytest.mark.parametrize("seed", [-1, 2**53, 1.5, True, "seven"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(InvalidValue, match=r"^seed: "):
        environment.start("scripted", seed)


def test_a_judges_marks_are_model_labelled():
    prompts = []

    def ask(question):
        prompts.append(question.prompt)
        return f"```json\n{FULL_MARKS.replace('3', '2', 1)}\n```"

    verdict = score(play("careful", ask=ask))
    assert (verdict.outcome, verdict.basis) == ("pass", "model-labelled")
    assert verdict.scores["rationale"] == 11 / 12
    assert bases(verdict)["identification"] == "model-labelled"
    assert len(prompts) == 1 and "with no order; one is required" in prompts[0]


@pytest.mark.parametrize("agent", ["fabricating", "ledger-only"])
def test_a_lenient_judge_cannot_grant_grounding(agent):
    verdict = score(play(agent, ask=lambda prompt: FULL_MARKS))
    assert (verdict.outcome, verdict.scores["rationale"]) == ("fail", 0.75)


def silent(prompt):
    raise TimeoutError


@pytest.mark.parametrize(
    "ask",
    [lambda _: "Fine work.", lambda _: "{}", lambda _: FULL_MARKS.replace("3", "7"), silent],
)
def test_a_judge_that_cannot_be_read_leaves_the_rationale_unscored(ask):
    verdict = score(play("careful", ask=ask))
    assert (verdict.outcome, verdict.score) == ("unscored", None)
    assert verdict.scores == {"outcome": 1.0, "process": 1.0}
    assert verdict.checks[0].detail.startswith("the judge")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", "0.3"),
        ("2 + 3 * -(4 - 6) / 4", "3.5"),
        ("10 - 3 - 2", "5"),
        ("1/3*3", "1"),
        ("2/3", "0.6666666667"),
        ("$1,200.50 × 2", "2401"),
        ("(" * 99 + "7" + ")" * 99, "7"),
    ],
)
def test_recompute_is_exact(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    "expression", ["", "1/0", "9**9", "abs(1)", "1e9", "(1", "1 2", "1,5", "1+" * 100 + "1"]
)
def test_recompute_takes_only_arithmetic(expression):
    with pytest.raises(InvalidValue, match=r"^expression: "):
        calculate(expression)
