"""Which reasons earn the mark for a figure, and what the replay says of those that do not."""

from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.audit.environment import act, start
from scoring.audit.episode import Truth
from scoring.audit.reasons import fault_of
from scoring.audit.score import score_data
from scoring.audit.world import generate


def truth(issue, *figures):
    return Truth(issue, False, [], [], [float(figure) for figure in figures])


QUANTITY = truth("qty_variance", 430, 400, 1216.5, 7.5, 16_500)
PRICE = truth("unit_price_variance", 41.9, 40.25, 495, 4.1)


@pytest.mark.parametrize(
    ("fact", "figure", "earns"),
    [
        *[(QUANTITY, text, True) for text in ("30 units", "8%", "7 percent", "$1,217", "$1.2k")],
        *[(QUANTITY, text, True) for text in ("$17,436.50", "16220", "$16,500", "**4**30")],
        *[(QUANTITY, text, False) for text in ("9%", "8 units", "30%", "$1,218", "2%", "PO-30")],
        *[(PRICE, text, True) for text in ("$1.65", "$2 each", "4%", "$42", "3.9%")],
        *[(PRICE, text, False) for text in ("2 lines", "1%", "2%", "$1.70", "$50", "a lot")],
        (truth("line_total_mismatch", 9000.4, 310.6), "$311", True),
        (truth("po_exhausted", 8100, 0), "zero", True),
        (truth("po_exhausted", 8100, 0), "$0.40", False),
        (truth("another_issue", 12.4), "12%", True),
    ],
)
def test_a_figure_may_be_rounded_or_follow_from_the_others(fact, figure, earns):
    assert (fault_of(f"It is off by {figure}.", fact) is None) is earns


@given(st.integers(0, 30))
def test_every_variance_is_shown_by_its_documents_difference(seed):
    world = generate(seed)
    for fact in world.truth.values():
        key = {"qty_variance": "quantity", "unit_price_variance": "unit_price"}.get(fact["issue"])
        if key is None:
            continue
        lines = zip(*(world.documents[name]["lines"] for name in fact["required"]), strict=True)
        [(billed, ordered)] = [(Decimal(a[key]), Decimal(b[key])) for a, b in lines if a != b]
        percent = (100 * (billed - ordered) / ordered).quantize(1, ROUND_HALF_UP)
        known = truth(fact["issue"], *fact["figures"])
        for figure in (billed - ordered, f"{percent}%"):
            assert fault_of(f"It is over by {figure}", known) is None
        assert fault_of("It is over the 1% tolerance", known)


def test_the_replay_says_which_flag_missed_which_mark_and_why():
    world = generate(3).truth
    entry, fact = next(item for item in world.items() if item[1]["issue"] == "po_exhausted")
    clean = next(name for name, fact in world.items() if not fact["required"])
    flag = {"decision": "flag", "issue": "no_po", "evidence": [], "rationale": "It looks odd."}
    state = start("m", 3)
    for entries in ([entry], [entry, clean]):
        flags = [flag | {"entry_id": name} for name in entries]
        state = act(state, "disposition", {"entries": flags}).state
    steps = score_data(act(state, "submit").episode).report["steps"]
    replaced, standing = ([n["text"] for n in s["notes"] if "mark" in n["text"]] for s in steps[:2])
    assert replaced == []
    assert standing[0].startswith(
        f"{entry}: no mark for Identification, as the issue is po_exhausted; no mark for Evidence "
        f"grounding, as it does not cite {fact['required'][0]} after opening it; no mark for "
        "Reasoning validity, as the reason quotes no figure that shows a defect, such as "
    )
    assert "Identification, Reasoning validity, Disposition, as the entry has no" in standing[1]
