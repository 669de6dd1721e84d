import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.alignment import MAX_SENTENCES, align, sentences

ORDER = "Order 40 saplings for the orchard. The budget is $950. Deliver them on Tuesday."


def changes(before, after):
    return [
        (pair.kind, [before[i:j] for i, j in pair.gone], [after[i:j] for i, j in pair.come])
        for pair in align(before, after)
    ]


def test_a_changed_figure_is_the_only_thing_marked():
    assert changes(ORDER, ORDER.replace("950", "35")) == [
        ("same", [], []),
        ("changed", ["950"], ["35"]),
        ("same", [], []),
    ]


def test_a_dropped_sentence_goes_whole_and_lends_no_words_to_a_new_one():
    after = ORDER.replace("The budget is $950.", "The weather is fine for the season.")
    assert [kind for kind, *_ in changes(ORDER, after)] == ["same", "removed", "added", "same"]


def test_sentences_that_were_joined_face_the_one_they_became():
    after = "Order 40 saplings for the orchard, and the budget is $950."
    assert changes(ORDER, after) == [("changed", [". The"], [", and the"]), ("removed", [], [])]


def test_a_sentence_is_not_called_removed_where_it_was_joined_to_a_later_one():
    after = "Order 40 saplings for the orchard, and deliver them on Tuesday."
    assert changes(ORDER, after) == [
        ("changed", [". The budget is $950. Deliver"], [", and deliver"])
    ]


def test_a_sentence_that_moved_is_not_lost():
    after = "Deliver them on Tuesday. Order 40 saplings for the orchard. The budget is $950."
    assert [(p.kind, p.moved) for p in align(ORDER, after)] == [("same", True), ("same", False)]


@pytest.mark.parametrize(
    "other",
    ["It is a fine day for the race, and the crowd is on the hill.", "Commandez des arbres."],
)
def test_unrelated_texts_are_not_aligned(other):
    assert align(ORDER, other) is None


def test_a_script_without_spaces_is_compared_by_character():
    assert changes("会议在星期五举行。预算不变。", "会议在星期三举行。预算不变。")[0] == (
        "changed",
        ["五"],
        ["三"],
    )


def test_numbering_titles_and_decimals_end_no_sentence():
    text = "1. Ask Dr. Oda for 2.5 kg, e.g. rice.\n2. Pay. Leave!"
    assert [text[i:j].strip() for i, j in sentences(text)] == [
        "1. Ask Dr. Oda for 2.5 kg, e.g. rice.",
        "2. Pay.",
        "Leave!",
    ]


def test_what_is_past_the_limit_is_not_called_removed():
    before, after = (
        "".join(f"Crate {n} holds {word}. " for n in range(MAX_SENTENCES + 9))
        for word in ("pears", "plums")
    )
    assert [pair.kind for pair in align(before, after)][-2:] == ["changed", "uncompared"]


TEXTS = st.lists(
    st.sampled_from(["Pears are ripe. ", "Plums are ripe", ", and ", "\n", "Sell 12 crates. ", " "])
).map("".join)


@given(TEXTS, TEXTS)
def test_each_text_is_shown_whole_and_once_and_the_unmarked_words_agree(before, after):
    pairs = align(before, after)
    if pairs is None:
        assert before != after
        return
    assert "".join(before[i:j] for i, j in sorted(p.old for p in pairs if p.old)) == before
    assert "".join(after[slice(*p.new)] for p in pairs if p.new) == after

    def unmarked(text, span, marks):
        return [
            text[i]
            for i in range(*span)
            if text[i].strip() and not any(a <= i < b for a, b in marks)
        ]

    for pair in (each for each in pairs if each.old and each.new):
        assert unmarked(before, pair.old, pair.gone) == unmarked(after, pair.new, pair.come)
