"""Rules on text as models write it: reasoning, Markdown, LaTeX, fractions and signs."""

import json
import unicodedata
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.format import parse_chain
from scoring.rules import folding
from scoring.rules.numerals import numbers_in
from scoring.rules.text import Text, fold
from scoring.score import score_chain
from tests.scoring.test_rules import apply, evidence

REASONED = [
    "<think>{}</think>{}",
    "<THINKING>\n{}\n</THINKING>\n\n{}",
    "{}\n</think>\n{}",
    "{} </think> {}",
    "<reasoning>{}</reasoning><answer>{}</answer>",
    '<thought type="draft">{}</thought>{}',
    "<scratchpad>{0}</scratchpad>{1}<think>{0}</think>",
    "<think><scratchpad>{0}</scratchpad>{0}</think>{1}",
    "<think><think>{}</think>{}",
    "<think>{}</think>{}</think>",
    "{0}</think>{0}</think>{1}",
    "{1}\n<think>{0}",
    "<seed:think>{}</seed:think>{}",
    "[THINK]{}[/THINK]{}",
    "◁think▷{}◁/think▷{}",
    "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "analysis{}assistantfinal{}",
    "<|channel>thought\n{}<channel|>{}",
]


def passes(text, kind, value, **options):
    outcome = apply({"type": kind, "value": value, **options}, text).outcome
    return {"pass": True, "fail": False}[outcome]


def numbers(text):
    return [float(value) for value, _ in numbers_in(Text(text).shown)]


def test_the_shared_cases(shared):
    chains = json.loads((shared / "samples/rule-cases.json").read_text())["chains"]
    found = {chain["id"]: score_chain(parse_chain(chain)).outcome for chain in chains}
    assert found == {chain["id"]: chain["right"] for chain in chains}


@pytest.mark.parametrize("form", REASONED)
def test_rules_read_the_answer_and_regex_reads_all(form):
    text = form.format("Gate 71, or {maybe} not.", "Gate 8")
    assert numbers(text) == [8]
    assert passes(text, "equals", "gate 8")
    assert passes(text, "absent", "maybe")
    assert passes(text, "similarity", "Gate 8", min=1)
    assert apply({"type": "length", "max": 2}, text).outcome == "pass"
    assert evidence({"type": "contains", "value": "gate"}, text.replace("Gate 7", "")) == "Gate"
    assert evidence({"type": "regex", "pattern": "7."}, text) == "71"
    as_json = form.format("So {gate} it is.", '{"gate": 8}')
    assert passes(as_json, "json", 8, path="gate")
    assert evidence({"type": "json"}, as_json) == '{"gate": 8}'


@pytest.mark.parametrize(
    "text",
    [
        "Gate 8. Put doubts in a <think> tag. Gate 9.",
        "Gate 8. End with </think> and go to gate 9.",
        "Gate 8: `<think>` opens, 9 and `</think>` closes.",
        '{"gate": 8, "stop": "</think>", "next": 9}',
        "Gate 8 <thinker> 9",
    ],
)
def test_a_tag_that_is_spoken_of_hides_nothing(text):
    assert numbers(text) == [8, 9]


def test_reasoning_that_was_cut_off_leaves_no_answer():
    assert apply({"type": "equals", "value": 8}, "<think>It is 8").detail.startswith(
        "the text is empty"
    )


def test_tags_in_the_strings_of_json_are_data():
    assert passes('{"raw": "<think>a</think>b"}', "json", "<think>a</think>b", path="raw")


def test_a_fact_in_reasoning_is_dropped_but_an_input_is_read_whole():
    thought = "<think>Gate 8?</think>Go."
    calls = [
        {"stage": "A", "input": "<scratchpad>Gate 8</scratchpad>", "output": thought},
        {"stage": "B", "input": thought, "output": "Gate 8"},
    ]
    check = {"name": "c", "rule": {"type": "contains", "value": "Gate 8"}, "carried": True}
    assert score_chain(parse_chain({"calls": calls, "checks": [check]})).trails == {"c": "DS"}


@pytest.mark.parametrize(
    "text",
    [
        *("Gate **8**", "*Gate* 8", "***Gate*** _8_", "__Gate__ `8`", "**Gate *8***", "## Gate 8"),
        *("**Gate ** 8", "G**at**e 8", "Gate <b>8</b>", "```text\nGate 8\n```", "``Gate`` 8"),
        *(
            "Gate $8$",
            "$$Gate 8$$",
            r"Gate \(8\)",
            r"$$\boxed{\text{Gate } 8}$$",
            r"\textbf{Gate}\ 8",
        ),
        *(r"Gate $ \mathbf{8} $", r"Gate \boxed{8", "**_Gate_**\u00a0８"),
    ],
)
def test_markup_is_read_as_rendered(text):
    assert passes(text, "equals", "Gate 8")
    assert passes(f"Go to\n{text}", "contains", "to gate 8")
    assert not passes(text, "absent", "Gate 8")


@pytest.mark.parametrize(
    "text",
    [
        *("a*b and c*d", "2*3*4", "x**2 + y**2", "5 * 3 * 2", "user_id_2", "_a and b_c", "#7"),
        *("f(*args, **kwargs)", "*.py, *.js", "* one\n* two", "*a\n\nb*", "$5 to $9", "$5-$9"),
        *("$HOME/$USER", r"C:\maps\left\text.png", "~5 or ~6", "a < b > c", "[^0-9]", "$ 5 or $ 6"),
    ],
)
def test_what_is_not_markup_stays(text):
    assert Text(text).shown == text


@pytest.mark.parametrize(
    ("value", "text", "found"),
    [
        ("答えはB", "答えは**B**です", True),
        ("user_id", r"the user\_id field", True),
        ("a *b* c", "`a *b* c`", True),
        ("ab", "a*b", False),
        ("__init__", "see __init__", True),
        ("__init__", "see init", False),
        ("**", "a **bold** word", True),
        ("```", "```\nx\n```", True),
        (r"\boxed{6}", r"6? \boxed{7}", False),
        (r"\boxed{7}", r"<think>\boxed{7}</think>", False),
        ("<think>", "<think>a</think>b", True),
        ("boxed", r"\boxed{7}", False),
        (r"$\frac{2}{5}$", "about 2/5", True),
        ("2/5", r"\dfrac25", True),
        ("1 1/2", "1½", True),
        ("11/2", "1½", False),
        ("9 m²", r"$9\,\mathrm{m}^{2}$", True),
        ("$6,100", r"\$6{,}100", True),
        ("15%", r"15\%", True),
        ("103", "10³", False),
        ("5", r"\frac{2}{5}", False),
        ("2", "2/5", False),
        ("2", "2/5/2031", True),
        ("9", "Score: 9/10", True),
        ("Total: 2", "Total: 2/5", False),
        ("QX-12", "QX-12/3", True),
        ("10.1.2.3", "10.1.2.3/24", True),
        ("10:30", "10:30/11:00", True),
        ("$3", "$3/1,000 words", True),
        ("9 kg", r"9~\mathrm{kg}", True),
        ("a b", "```x```\na **b**", True),
        ("5", "about .5", False),
        ("60", "−**60**", False),
        ("$60", r"-\$60", False),
        ("60", "-€60", False),
        ("-60", "−60", True),
        *[("60", text, True) for text in ("50-60", "- 60", "QX-60", "$60", "-60 or 60", "a. 60")],
    ],
)
def test_contains(value, text, found):
    assert passes(text, "contains", value) is found


@pytest.mark.parametrize(
    ("text", "read"),
    [
        *[(t, [0.4]) for t in ("2/5", r"\tfrac{2}{5}", r"\frac25", "⅖", "2⁄5", "²⁄₅", "**2**/5")],
        *[(t, [-0.5]) for t in (r"-\frac{1}{2}", r"\frac{-1}{2}", r"\frac{1}{-2}", "−½", "-1/2")],
        *[(t, [2.5]) for t in ("2 1/2", "2½", "2 ½", r"2\frac{1}{2}", r"\frac{7.5}{3}")],
        *[(t, [6100]) for t in (r"6,\!100", r"6\,100", "$6{,}100$", r"6\text{,}100", "**6**,100")],
        *[(t, [6100]) for t in (r"6.1 \times 10^{3}", "6.1×10³", r"\frac{12{,}200}{2}", "6,100²")],
        *[(t, [-60]) for t in (r"-\$60", "$-60", "−₹60", "-US$60", "-USD 60", "-€ 60", "-**$60**")],
        *[(t, [-60]) for t in (r"\boxed{- 60}", r"-\text{\$}60", "‑60", r"$-60^\circ$")],
        *[(t, [9]) for t in ("9 m^2", "9 m²", r"9\text{ s}^{-1}", r"9 kg CO_{2}", "Score: 9/10")],
        *[(t, [9]) for t in (r"x_1 = \boxed{9}", r"\\boxed{9}", r"9\mathrm{kg}", "- $9")],
        ("2^{10}", [1024]),
        (r"\boxed{1}\boxed{2}", [1, 2]),
        ("2/5/2031", [2, 5, 2031]),
        ("2031/2/5", [2031, 2, 5]),
        ("02/05", [2, 5]),
        ("due 2/5", [2, 5]),
        ("2/2031", [2, 2031]),
        ("90/3 = 30", [90, 3, 30]),
        ("2/5 = 40%", [0.4, 40]),
        (r"0.\overline{3}", [1 / 3]),
        (r"1,200\frac{1}{2}", [1200.5]),
        (r"\frac{\pi}{4}, \frac{1}{x}, 2\sqrt{3}", []),
        (r"$-\,60$", [-60]),
        ("7/0", [7, 0]),
        ("in 2031 2/5 left", [2031, 0.4]),
        ("$5-$9, 5€-9€, 5°-9°", [5, 9] * 3),
        ("2*3*4", [2, 3, 4]),
    ],
)
def test_numbers(text, read):
    assert numbers(text) == read


@pytest.mark.parametrize("value", ["1/3", r"\frac{2}{6}", 1 / 3])
def test_a_value_may_be_a_fraction(value):
    assert passes("⅓", "number", value)


@pytest.mark.parametrize(
    ("marker", "text"),
    [
        ("Total:", "3?\n**Total**: 8"),
        ("Total:", "3?\n### *Total:* 8"),
        ("Total:", "3? Total: 8<think>Total: 3</think>"),
        ("**Total:**", "3? **Total:** 8, Total: 3"),
        ("**Total:**", "3? Total: 8"),
        ("####", "3?\n#### 8"),
        (r"\boxed{", r"3? \boxed{\frac{16}{2}}"),
        (r"\boxed", r"<think>\boxed{3}</think>3? \boxed{8}"),
        ("<answer>", "3? <answer>8</answer>"),
        ("</think>", "<think>3</think>8"),
    ],
)
def test_a_marker_is_found_rendered_or_as_written(marker, text):
    assert passes(text, "number", 8, after=marker, pick="first")


@pytest.mark.parametrize(
    ("kind", "value", "text", "marked"),
    [
        ("contains", "gate 8", "<think>Gate 8…</think>So… **Gate** 8!", "Gate** 8"),
        ("contains", 60, "…it is -60.", "-60"),
        ("number", 0.4, r"<think>…</think>**So** \boxed{\frac{2}{5}}", r"\frac{2}{5}"),
        ("number", -6100, r"ﬁn: $-\$6{,}100$", r"-\$6{,}100"),
        ("equals", "B", "<think>A</think>\n**B**\n", "**B**"),
    ],
)
def test_evidence_is_marked_in_the_original(kind, value, text, marked):
    assert evidence({"type": kind, "value": value}, text) == marked


def test_a_span_is_mapped_back_without_folding_again(monkeypatch):
    text = Text("Well… " * 50 + "Gate 8")
    monkeypatch.setattr(folding, "_normalised", None)
    assert text.original(text.find(["gate", "8"])) == (300, 306)


PIECES = [
    *"*_`~#$^{}\\/-.,0129 \naZ…½²ß\u0301\u200b[<",
    *("**", "```", "<think>", "</think>", r"\boxed{", r"\frac{", "}{", r"\text{", r"\!", "e9999"),
]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
WRAPPERS = ["{}", "**{}**", "*{}*", "__{}__", "`{}`", "${}$", r"\({}\)", r"\boxed{{{}}}"]


@given(soup, soup, st.sampled_from(["contains", "equals", "number", "json"]))
def test_any_text_is_decided_with_evidence_inside_it(text, value, kind):
    options = {"value": 1, "after": value} if kind == "number" else {"value": f"1{value}"}
    result = apply({"type": kind, **options}, text)
    start, end = result.span or (0, 0)
    assert result.outcome != "unscored"
    assert 0 <= start <= end <= len(text)


@given(soup.filter(lambda text: "think>" not in text))
def test_a_text_equals_itself(text):
    assert passes(text, "equals", text)


@given(st.sampled_from(REASONED), st.sampled_from(WRAPPERS), st.integers(-(10**7), 10**7))
def test_a_number_is_read_and_marked_through_any_wrapping(form, wrapper, value):
    text = form.format(f"Is it {value + 1}…", "So… " + wrapper.format(f"{value:,}"))
    assert numbers(text) == [value]
    assert evidence({"type": "number", "value": value}, text) == f"{value:,}"
    assert evidence({"type": "contains", "value": f"{value:,}"}, text) == f"{value:,}"


@given(st.integers(1, 999), st.integers(1, 999), st.sampled_from(["{}/{}", r"\frac{{{}}}{{{}}}"]))
def test_a_fraction_is_its_value(above, below, form):
    assert numbers(f"It is {form.format(above, below)}.") == [float(Fraction(above, below))]


@given(st.text(st.sampled_from("aEßİΣς…ﬁＡｶﾞ각\u1100\u1161\u11a8\u0301\u0323é𝐀😀 ǰ")))
def test_folding_in_parts_is_normalising_the_whole(text):
    whole = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    assert fold(text) == whole
