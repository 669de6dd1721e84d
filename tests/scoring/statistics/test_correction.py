import os
from itertools import combinations

import numpy as np
import pytest

from scoring.statistics.agreement import Counts, errors_differ, lean, majority
from scoring.statistics.comparison import holm
from scoring.statistics.correction import Sample, corrected_gap, corrected_rate
from scoring.statistics.intervals import estimate_rate
from scoring.statistics.sampling import Uneven, draw, lots, strata_of

NONE = np.nan


def sample(graded, people, units=None, strata=None):
    size = len(graded)
    units = np.arange(size) if units is None else units
    strata = np.zeros(size, int) if strata is None else np.asarray(strata)
    return Sample(np.array(graded, float), np.array(people, float), np.ones(size), units, strata)


def judged(random, chances, repeats, labels, flatters, misses):
    """A judge that passes some of what people fail, and the other way round."""
    truth = random.random(len(chances) * repeats) < chances.repeat(repeats)
    graded = random.random(truth.size) < np.where(truth, 1 - misses, flatters)
    people = np.where(random.permutation(truth.size) < labels, truth, NONE)
    return sample(graded, people, np.arange(len(chances)).repeat(repeats))


def test_kappa_is_cohens_and_leaves_out_what_either_side_did_not_decide():
    graded = np.repeat([1, 0, 1, 0, NONE, 1], [20, 5, 10, 15, 3, 4])
    counts = Counts.of(
        graded, np.repeat([1, 1, 0, 0, 1, NONE], [20, 5, 10, 15, 3, 4]), np.arange(57)
    )
    assert (counts, counts.compared, counts.kappa) == (Counts(20, 5, 10, 15), 50, 0.4)
    assert Counts(9, 0, 0, 0).kappa is Counts(0, 0, 0, 0).kappa is None


def test_a_tie_is_no_majority():
    assert (majority([True, False, True]), majority([False])) == (1, 0)
    assert np.isnan(majority([True, False]))


def test_the_estimate_is_that_of_ppi_python():
    graded = np.repeat([1, 1, 0, 0, 1, 0], [18, 8, 2, 12, 90, 70])
    people = np.repeat([1, 0, 1, 0, NONE], [18, 8, 2, 12, 160])
    assert corrected_rate(sample(graded, people)).rate == pytest.approx(0.464260, abs=1e-6)


def test_it_takes_thirty_labels():
    assert corrected_rate(sample([1] * 99, [1] * 29 + [NONE] * 70)) is None
    found = corrected_rate(sample([1] * 99, [0] * 30 + [NONE] * 69))
    assert (found.rate, found.low, round(found.high, 4)) == (0, 0, 0.1135)


def test_with_everything_labelled_it_is_the_labels_own_rate_and_wilsons_interval():
    found = corrected_rate(sample([1] * 150 + [0] * 50, [1] * 131 + [0] * 69))
    assert np.round([found.rate, found.low, found.high], 3).tolist() == [0.655, 0.587, 0.717]
    assert found.more_labels is None


def test_strata_weigh_as_much_as_their_chains_however_many_labels_they_have():
    people = np.repeat([1, NONE, 0, NONE], [20, 880, 20, 80])
    found = corrected_rate(sample([1] * 1000, people, strata=[0] * 900 + [1] * 100))
    assert found.rate == pytest.approx(0.9)


DESIGNS = [
    # The true rate, tasks, repeats, labels, and the judge's two errors.
    (0.5, 600, 1, 30, 0.3, 0.05),
    (0.5, 600, 1, 30, 0.1, 0.0),
    (0.93, 600, 1, 30, 0.4, 0.02),
    (0.08, 600, 1, 100, 0.15, 0.05),
    (0.6, 400, 1, 100, 0.5, 0.5),
    (0.6, 40, 10, 30, 0.3, 0.05),
    (0.8, 20, 15, 120, 0.3, 0.05),
]


@pytest.mark.parametrize(("rate", "tasks", "repeats", "labels", "flatters", "misses"), DESIGNS)
def test_intervals_cover_and_are_no_wider_than_from_the_labels_alone(
    rate, tasks, repeats, labels, flatters, misses
):
    random, covered, widths = np.random.default_rng(1), [], []
    for _ in range(300):
        chances = random.beta(2 * rate, 2 * (1 - rate), tasks)
        drawn = judged(random, chances, repeats, labels, flatters, misses)
        found, alone = corrected_rate(drawn), estimate_rate(drawn.people, drawn.units)
        covered.append(found.low <= rate <= found.high)
        widths.append([found.high - found.low, alone.high - alone.low])
    assert 0.92 <= np.mean(covered) <= 0.99
    ours, theirs = np.mean(widths, axis=0)
    assert ours <= theirs * 1.001


@pytest.mark.parametrize(("tasks", "repeats"), [(300, 1), (30, 10)])
def test_a_difference_is_covered_where_the_judge_reverses_it(tasks, repeats):
    random, covered, raw = np.random.default_rng(2), [], []
    for _ in range(300):
        chances = random.beta(1, 1, tasks)
        a = judged(random, chances, repeats, 80, 0.05, 0.05)
        b = judged(random, chances * 0.8, repeats, 80, 0.45, 0.02)
        gap = corrected_gap(corrected_rate(a), corrected_rate(b))
        covered.append(gap.low <= -0.1 <= gap.high)
        raw.append(b.graded.mean() - a.graded.mean())
    assert np.mean(raw) > 0.1
    assert 0.92 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize(("b", "p"), [(48, 0.010821), (42, 0.150911)])
def test_with_everything_labelled_p_is_where_newcombes_interval_reaches_zero(b, p):
    """The values are from `statsmodels`' confint_proportions_2indep, solved for its level."""
    first = [1] * 40 + [0] * 40
    second = [1] * b + [0] * (68 - b)
    sides = sample(first, first), sample(second, second, np.arange(80, 148))
    rates = list(map(corrected_rate, sides))
    assert corrected_gap(*rates).p == corrected_gap(*rates[::-1]).p == pytest.approx(p, abs=1e-6)


@pytest.mark.parametrize(("tasks", "repeats", "labels"), [(300, 1, 60), (12, 10, 60), (3, 40, 100)])
def test_judges_that_flatter_some_levels_raise_few_false_alarms(tasks, repeats, labels):
    random, alarms = np.random.default_rng(6), []
    for _ in range(int(os.environ.get("SIMULATION_RUNS", 150))):
        ease = random.beta(1, 1, tasks)
        levels = (
            judged(random, (ease + random.beta(1, 1, tasks)) / 2, repeats, labels, flatters, 0.05)
            for flatters in (0.05, 0.25, 0.45)
        )
        gaps = [corrected_gap(a, b) for a, b in combinations(map(corrected_rate, levels), 2)]
        assert all((gap.p < 0.05) != (gap.low <= 0 <= gap.high) for gap in gaps)
        alarms.append(min(holm([gap.p for gap in gaps])) < 0.05)
    print(f"{tasks} tasks: {np.mean(alarms):.1%} false alarms")
    assert np.mean(alarms) <= 0.07


def test_the_further_labels_that_it_names_halve_the_interval():
    random, ratios = np.random.default_rng(3), []
    for _ in range(30):
        first = corrected_rate(judged(random, np.full(3000, 0.5), 1, 60, 0.3, 0.1))
        then = corrected_rate(
            judged(random, np.full(3000, 0.5), 1, 60 + first.more_labels, 0.3, 0.1)
        )
        ratios.append((then.high - then.low) / (first.high - first.low))
    assert np.mean(ratios) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(("flatters", "least", "most"), [(0.2, 0, 0.06), (0.7, 0.8, 1)])
def test_errors_are_found_to_differ_only_where_they_do(flatters, least, most):
    random, rejected = np.random.default_rng(4), []
    for _ in range(200):
        a = judged(random, np.full(80, 0.7), 1, 80, 0.2, 0.1)
        b = judged(random, np.full(80, 0.3), 1, 80, flatters, 0.1)
        graded, people, _, units, _ = map(np.concatenate, zip(a, b, strict=True))
        rejected.append(errors_differ(graded, people, np.repeat([0, 1], 80), units) < 0.05)
    assert least <= np.mean(rejected) <= most


@pytest.mark.parametrize(
    ("rate", "flatters", "misses", "repeats", "kappa"),
    [
        (0.5, 0.1, 0.1, 1, 0.8),
        (0.5, 0.5, 0.5, 1, 0),
        (0.9, 0.4, 0.05, 1, 0.538),
        (0.5, 0.1, 0.1, 5, 0.8),
    ],
)
def test_kappas_interval_covers_also_where_labels_are_copies(
    rate, flatters, misses, repeats, kappa
):
    random, covered = np.random.default_rng(6), []
    for _ in range(300):
        graded, people, _, units, _ = judged(random, np.full(60, rate), 1, 60, flatters, misses)
        found = Counts.of(*(column.repeat(repeats) for column in (graded, people, units)))
        covered.append(found.kappa_low <= kappa <= found.kappa_high)
    assert 0.92 <= np.mean(covered) <= 0.99


def test_a_lean_is_mcnemars_test_and_counts_a_task_once():
    graded, people = np.repeat([1, 0, 1, NONE], [9, 1, 20, 2]), np.repeat([0, 1.0], [9, 23])
    assert lean(graded, people, np.arange(32)) == (8, pytest.approx(0.021484, abs=1e-6))
    assert lean(graded[:9], people[:9], np.arange(3).repeat(3)) == (9, 0.25)
    assert lean(graded[30:], people[30:], np.arange(2)) is None


def test_errors_that_come_with_some_tasks_are_not_put_down_to_the_condition():
    random, rejected = np.random.default_rng(5), []
    units, levels = np.tile(np.arange(24).repeat(5), 3), np.arange(3).repeat(120)
    for _ in range(200):
        graded = random.random(360) < random.beta(0.3, 0.9, 72).repeat(5)
        rejected.append(errors_differ(graded * 1.0, np.zeros(360), levels, units) < 0.05)
    assert np.mean(rejected) <= 0.07


def test_a_draw_takes_as_many_of_each_stratum_and_keeps_its_sample_when_more_arrive():
    strata = np.repeat([0, 1, 0], [900, 100, 900])
    before = draw(lots(np.arange(1000)), strata[:1000])
    after = draw(lots(np.arange(1900)), strata)[:80]
    assert np.bincount(strata[before[:80]]).tolist() == [40, 40]
    assert sorted(before) == list(range(1000))
    assert set(after[after < 1000]) < set(before[:80])
    assert 12 <= (after >= 1000).sum() <= 28


def test_labels_that_favour_a_level_are_weighted_and_those_that_miss_one_are_refused():
    chains = np.arange(400)
    factors = {"condition": chains * 0, "model": chains // 200}

    def strata(first, second):
        labelled = chains % 200 < np.repeat([first, second], 200)
        return np.bincount(strata_of(labelled, chains, "condition", factors)).tolist()

    assert (strata(33, 27), strata(60, 10)) == ([400], [200, 200])
    with pytest.raises(Uneven, match="model"):
        strata(60, 0)


def test_a_stratum_whose_labels_all_agree_is_not_taken_as_certain():
    random, covered = np.random.default_rng(7), []
    strata = np.repeat([0, 1], [24, 120])
    is_drawn = np.repeat([True, False, True, False], [13, 11, 18, 102])
    for _ in range(600):
        people = np.where(is_drawn, random.random(144) < 0.11, NONE)
        found = corrected_rate(sample(random.random(144) < 0.7, people, strata=strata))
        covered.append(found.low <= 0.11 <= found.high)
    assert np.mean(covered) >= 0.94
