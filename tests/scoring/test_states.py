"""The `states` rule."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.format import parse_chain
from scoring.rules.table import fault_of
from scoring.score import score_chain

SEATS = "The hall seats 90."
STEPS = "The venue is wheelchair accessible."
FILLER = "We met the caterer about the menu. " * 80


def apply(value, text, **options):
    check = {"rule": {"type": "states", "value": value, **options}}
    return score_chain(parse_chain({"calls": [{"output": text}], "checks": [check]})).checks[0]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (SEATS, "There is seating for ninety people in the hall."),
        (SEATS, "- **Hall:** 90 seats\n- **Parking:** none"),
        (SEATS, "The hall seats 90, not 60."),
        (SEATS, "The foyer seats 60. The hall seats 90."),
        (SEATS, FILLER + "The hall has 90 seats. " + FILLER),
        (STEPS, "It isn’t cheap, but the venue is accessible by wheelchair."),
        ("The budget is £1.4m.", "We have a budget of 1,400,000 pounds."),
        ("The launch is on 9 March 2026.", "Launch: 2026-03-09"),
        ("The train leaves at 4 pm.", "The train left at 16:00."),
        ("The office is in Zürich.", "Our Zurich office is new."),
        ("Dogs are not allowed.", "No dogs allowed."),
        ("The room is unavailable.", "The room is not available."),
        ("Der Saal hat 90 Plätze.", "Im Saal gibt es 90 Plätze."),
        ("大厅有90个座位", "我们看过了。大厅里有90个座位。"),
    ],
)
def test_other_wordings_say_it(value, text):
    result = apply(value, text)
    assert (result.outcome, result.basis) == ("pass", "recomputed")


@pytest.mark.parametrize(
    ("value", "text", "reason"),
    [
        (SEATS, "The hall seats 60.", "without “90”"),
        (SEATS, "The hall seats 900.", "without “90”"),
        (SEATS, "The hall seats 60, and the ticket costs 90.", "with “60” for “90”"),
        (SEATS, "The hall doesn’t seat 90.", "with a negation"),
        (SEATS, "<think>The hall seats 90.</think>Booked.", "any of its words"),
        (SEATS, "", "any of its words"),
        (STEPS, "The venue is not wheelchair accessible.", "with a negation"),
        (STEPS, "The venue is inaccessible by wheelchair.", "with a negation"),
        (STEPS, "Venue wheelchair accessible: no", "with a negation"),
        (STEPS, "The venue is in Leeds.", "without “wheelchair”, “accessible”"),
        ("Dogs are not allowed.", "Dogs are allowed.", "without the negation"),
        ("The door is locked.", "The door is red.", "without “locked”"),
        ("The meeting is on Friday.", "The meeting is on Monday.", "without “friday”"),
        ("Ana approved the new budget.", "Ben approved the new budget.", "without “ana”"),
        ("The spring conference is in Leeds.", "The spring conference is in York.", "“leeds”"),
    ],
)
def test_another_value_a_denial_or_the_subject_alone_does_not(value, text, reason):
    result = apply(value, text)
    assert result.outcome == "fail"
    assert result.detail.endswith(reason)


def test_the_sentence_that_says_it_is_marked_in_the_original():
    text = "<think>90 seats?</think>Dr. Ruiz agreed.\n1. The **hall** has 90 seats… nice. Book it."
    assert text[slice(*apply(SEATS, text).span)] == "The **hall** has 90 seats… nice."


def test_a_carried_statement_is_followed_through_its_rewordings():
    outputs = ["Hall: 90 seats.", "Ninety can be seated in the hall.", "The hall seats 19."]
    calls = [{"stage": stage, "output": text} for stage, text in zip("ABC", outputs, strict=True)]
    check = {"name": "seats", "rule": {"type": "states", "value": SEATS}, "carried": True}
    assert score_chain(parse_chain({"calls": calls, "checks": [check]})).trails == {"seats": "HHD"}


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({}, "the rule has no `value`"),
        ({"value": "It is."}, "“It is.” has no word that carries a meaning"),
        ({"value": [SEATS]}, "`value` must be one statement"),
        ({"value": "word " * 300}, "`value` is over the limit of 1,000 characters"),
        ({"value": SEATS, "by": "magic"}, "`by` must be one of words"),
    ],
)
def test_a_rule_that_can_decide_nothing_says_why(options, fault):
    assert fault_of({"type": "states", **options}).startswith(fault)


WORDS = st.sampled_from(
    [
        "hall",
        "Oslo",
        "seats",
        "90",
        "six",
        "not",
        "Friday",
        "and",
        "the",
        "paid",
        "£5",
        "大厅",
        "no",
    ]
)


@given(st.lists(WORDS, max_size=9), st.integers(0, 3))
def test_a_text_says_each_of_its_sentences(words, padding):
    sentence = " ".join(["Rooms", *words]) + " today."
    assert apply(sentence, f"{FILLER * padding}{sentence} Thanks.").outcome == "pass"


@given(st.text(max_size=30), st.text(max_size=80))
def test_any_text_gets_a_verdict_with_its_mark_inside_it(value, text):
    text = f"{text} {value}"
    start, end = apply(value, text).span or (0, 0)
    assert 0 <= start <= end <= len(text)
