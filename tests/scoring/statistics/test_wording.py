import pytest

from scoring.statistics.wording import caveats, describe, format_p
from tests.scoring.statistics.designs import compared, discordant, unpaired, verdicts


@pytest.mark.parametrize(
    ("p", "text"),
    [
        (1e-9, "p < 0.001"),
        (0.021484, "p = 0.021"),
        (0.04996, "p = 0.049"),
        (0.05, "p = 0.050"),
        (0.375, "p = 0.38"),
        (None, "no p-value"),
    ],
)
def test_p_values_are_short_and_stay_on_their_side_of_the_line(p, text):
    assert format_p(p) == text


def test_a_clear_gap_is_one_sentence():
    assert describe(discordant(35, 3, 200), "C2", "D2", p_holm=2.7e-7) == (
        "D2 passes 16 points fewer than C2 on the same 200 tasks, p < 0.001."
    )


def test_holm_decides_whether_a_gap_is_clear():
    assert describe(discordant(1, 9, 200), "A", "B", p_holm=0.0645) == (
        "No clear difference once the other comparisons are allowed for: B passes 4 points more "
        "than A on the same 200 tasks, p = 0.021 (Holm p = 0.065). The smallest gap that could "
        "have shown in a comparison made alone is about 4 points."
    )


def test_no_clear_difference_gives_the_gap_seen_and_the_gap_needed():
    assert describe(discordant(4, 1, 200), "B", "C1", p_holm=0.375) == (
        "No clear difference: C1 passes 1.5 points fewer than B on the same 200 tasks, p = 0.38. "
        "The smallest gap that could have shown is about 3 points."
    )


@pytest.mark.parametrize(
    ("found", "ending"),
    [
        (discordant(2, 0, 2), "No gap of any size can show on fewer than 6 tasks."),
        (compared([2] * 9, [2] * 9, binary=False), "so there is no spread to judge a gap by."),
        (unpaired([0, 0], [1, 1]), "too few, or vary too little, for a gap to show."),
    ],
)
def test_data_that_could_show_no_gap_say_why(found, ending):
    assert describe(found, "A", "B", p_holm=None).endswith(ending)


def test_graded_scores_are_given_in_their_own_units():
    found = compared([0.5] * 8, [0.75] * 8, binary=False)
    assert describe(found, "A", "B", p_holm=None, score="recall") == (
        "B scores 0.25 higher than A in recall on the same 8 tasks, p = 0.008."
    )


def test_unpaired_sides_give_their_chains():
    assert describe(unpaired(verdicts(1, 10), verdicts(18, 20)), "A", "B", p_holm=None) == (
        "B passes 80 points more than A over 20 and 10 unpaired chains, p < 0.001."
    )


def test_a_side_without_scores_is_named():
    found = compared([1], [float("nan")])
    assert describe(found, "A", "B", p_holm=None) == (
        "A and B cannot be compared: B has no scored chains."
    )


@pytest.mark.parametrize(
    ("found", "phrases"),
    [
        (discordant(3, 1, 10), []),
        (compared([1, 1, 1], [0, 0]), ["1 task was left out"]),
        (compared([1] * 4, [0, 0], [0, 1] * 2, m=[0, 0, 1, 1, 0, 0]), ["2 chains were left out"]),
        (unpaired([1, 0], [0, 0]), ["Unpaired: the two sides share no task"]),
        (compared([1], [0]), ["holds for this task alone"]),
        (
            compared([1, 1], [0, 0], model=[0, 0, 1, 1], prompt=[1, 1, 0, 0]),
            ["cannot be told apart from model and prompt, which change with it"],
        ),
    ],
)
def test_each_weakness_of_a_design_has_its_caveat(found, phrases):
    for phrase, note in zip(phrases, caveats(found), strict=True):
        assert phrase in note
