import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from scoring.statistics.comparison import holm
from tests.scoring.statistics.designs import compared, discordant, unpaired, verdicts

NAN = float("nan")


def graded_gaps(gaps):
    return compared([0] * len(gaps), gaps, binary=False)


def welch(a, b, axis):
    return np.abs(stats.ttest_ind(a, b, axis=axis, equal_var=False).statistic)


@pytest.mark.parametrize(("a_only", "b_only", "p"), [(6, 0, 0.03125), (1, 9, 0.021484375)])
def test_single_runs_of_the_same_tasks_get_exact_mcnemar(a_only, b_only, p):
    found = discordant(a_only, b_only, 50)
    assert (found.test, found.paired, found.pairs, found.p) == ("mcnemar", True, 50, p)
    assert (found.a_only, found.b_only) == (a_only, b_only)


@given(st.integers(0, 400), st.integers(0, 400))
def test_mcnemar_agrees_with_statsmodels(a_only, b_only):
    expected = mcnemar([[0, a_only], [b_only, 0]], exact=True).pvalue
    assert discordant(a_only, b_only, 800).p == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_paired_interval_is_bonett_and_prices():
    found = discordant(35, 3, 200)
    assert (found.difference, found.low, found.high) == pytest.approx(
        (-0.16, -0.2158, -0.1011), abs=1e-4
    )


def test_the_verifier_pipelines_p_and_holm_values_are_reproduced(shared):
    path = shared / "corpus/handoff/verifier-pipeline/expected.json"
    rows = json.loads(path.read_bytes())["direct"]["comparisons"]
    ps = [discordant(row["a_only"], row["b_only"], row["pairs"]).p for row in rows]
    assert ps == pytest.approx([row["p"] for row in rows], rel=1e-12, abs=0)
    assert holm(ps) == pytest.approx([row["p_holm"] for row in rows], rel=1e-12, abs=0)


def test_copied_repeats_give_mcnemars_answer():
    a, b, tasks = verdicts(9, 10) + [1] * 20, [0] * 9 + [1] * 21, list(range(30))
    once, copied = compared(a, b), compared(a * 5, b * 5, tasks * 5, tasks * 5)
    assert (copied.test, copied.pairs, copied.n_a, copied.p) == ("sign-flip", 30, 150, 0.021484375)
    assert (copied.low, copied.high) == (once.low, once.high)


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=10))
def test_the_sign_flip_test_agrees_with_scipy(tenths):
    expected = stats.permutation_test((np.array(tenths),), np.sum, permutation_type="samples")
    assert graded_gaps(np.array(tenths) / 10).p == pytest.approx(expected.pvalue)


def test_the_sign_flip_test_is_exact_on_twenty_tasks_that_differ():
    assert graded_gaps([*range(1, 21), 0, 0]).p == 2 / 2**20


@pytest.mark.parametrize("count", [12, 100, 400, 6000])
def test_the_seeded_sign_flip_test_is_close_to_the_exact_one(count):
    up = count // 2 + round(0.66 * count**0.5)
    gaps = [size * sign for size in (1, 2) for sign in [1] * up + [-1] * (count - up)]
    heads = np.arange(count + 1)
    chances = stats.binom.pmf(heads, count, 0.5)
    # The ones must make up what the twos leave of the observed sum.
    exact = 2 * chances @ stats.binom.sf(3 * up - 2 * heads - 1, count, 0.5)
    assert 0.04 < exact < 0.2
    assert graded_gaps(gaps).p == pytest.approx(exact, abs=0.008)


def test_an_overwhelming_gap_has_a_tiny_p_that_is_not_zero():
    rising = np.arange(1.0, 5001)
    assert 0 < graded_gaps(rising).p < 1e-100
    assert 0 < discordant(5000, 0, 5000).p < 1e-100
    assert 0 < unpaired([0] * 5000, [1] * 5000).p < 1e-100
    assert unpaired(rising[:40], rising[-40:], binary=False).p == 1 / 10_001


def test_graded_pairs_get_the_paired_t_interval():
    a, b = np.random.default_rng(1).normal(size=(2, 15))
    found = compared(a, b, binary=False)
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(b, a).confidence_interval())


def test_rounding_is_not_a_difference():
    found = compared([0.3] * 8, [0.1 + 0.2] * 8, binary=False)
    assert (found.difference, found.b_only, found.p, found.low) == (0, 0, 1, None)


def test_only_shared_tasks_are_paired_and_the_rest_are_counted():
    found = compared([1, 0, 1, 1, 1], [0, 1, NAN, 0], [10, 20, 30, 40, -1], [10, 20, 30, 50])
    assert (found.pairs, found.left_out, found.n_a, found.mean_a) == (2, 4, 2, 0.5)
    assert (found.a_better.tolist(), found.b_better.tolist()) == ([10], [20])


def test_a_model_that_only_one_side_ran_does_not_pass_for_an_effect():
    found = compared([0, 0, 1, 1], [0, 0], [0, 1, 0, 1], model=[0, 0, 1, 1, 0, 0])
    assert (found.test, found.difference, found.unmatched, found.left_out) == ("mcnemar", 0, 2, 0)


def test_uneven_repeats_of_the_models_do_not_pass_for_an_effect():
    tasks, models = [0, 0, 0, 1, 1, 1], [0, 0, 1] * 2 + [0, 1, 1] * 2
    found = compared(models[:6], models[6:], tasks, tasks, model=models)
    assert (found.mean_a, found.mean_b) == (0.5, 0.5)


@pytest.mark.parametrize("prompt", [[0, 0, 1, 1], [-1, -1, 0, 0], [0, 1, 1, 0]])
def test_a_factor_that_changes_too_is_named_and_not_matched_on(prompt):
    found = compared([1, 1], [0, 0], prompt=prompt, topic=[0, 1, 0, 1], unset=[-1] * 4)
    assert (found.pairs, found.confounded) == (2, ("prompt",))


@pytest.mark.parametrize(("model", "named"), [([0, 1] * 4, ()), ([0] * 5 + [1] * 3, ("model",))])
def test_unpaired_sides_name_a_factor_with_an_uneven_mix(model, named):
    assert compared([1] * 4, [0] * 4, [0] * 4, [0] * 4, model=model).confounded == named


@given(*[st.lists(st.integers(0, 1), min_size=1, max_size=80)] * 2)
def test_sides_without_shared_tasks_get_fishers_test(a, b):
    found = unpaired(a, b)
    expected = stats.fisher_exact([[sum(side), len(side) - sum(side)] for side in (a, b)])
    assert (found.test, found.paired, found.pairs, found.a_only) == ("fisher", False, 0, None)
    assert found.p == pytest.approx(expected.pvalue)


def test_unpaired_rates_get_newcombes_interval():
    found = unpaired(verdicts(48, 80), verdicts(56, 70))
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize("task", [3, -1])
def test_with_one_task_or_none_the_chains_are_compared_unpaired(task):
    found = compared(verdicts(1, 10), verdicts(9, 10), [task] * 10, [task] * 10)
    assert (found.test, found.single_task, round(found.p, 6)) == ("fisher", True, 0.001093)


@pytest.mark.parametrize(("runs", "test"), [([1, 1], "fisher"), ([1, 0], "permutation")])
def test_unpaired_repeats_still_count_tasks(runs, test):
    found = compared([0] * 60, runs * 30, np.repeat([0, 1, 2], 20), np.repeat([3, 4, 5], 20))
    assert (found.test, found.n_a, found.p) == (test, 60, pytest.approx(0.1))


@pytest.mark.parametrize(("n_a", "n_b", "tolerance"), [(4, 7, 1e-9), (6, 6, 1e-9), (25, 12, 0.015)])
def test_the_permutation_test_agrees_with_scipy(n_a, n_b, tolerance):
    rng = np.random.default_rng(2)
    a, b = rng.normal(size=n_a), rng.normal(0.6, 2, n_b)
    expected = stats.permutation_test(
        (a, b), welch, alternative="greater", n_resamples=20_000, rng=rng
    )
    assert unpaired(a, b, binary=False).p == pytest.approx(expected.pvalue, abs=tolerance)


@pytest.mark.parametrize(("n_a", "n_b"), [(600, 700), (100, 3000), (100, 20_000)])
def test_large_unpaired_samples_agree_with_welchs_test(n_a, n_b):
    rng = np.random.default_rng(3)
    a, b = stats.zscore(rng.normal(size=n_a)), stats.zscore(rng.normal(size=n_b)) + 2 / n_a**0.5
    found, expected = unpaired(a, b, binary=False), stats.ttest_ind(b, a, equal_var=False)
    assert found.p == pytest.approx(expected.pvalue, abs=0.008)
    assert found.high == pytest.approx(expected.confidence_interval().high, abs=1e-4)


def test_a_side_without_scored_chains_gives_no_test():
    found = compared([NAN, NAN], [1, 0])
    assert (found.test, found.p, found.difference) == (None, None, None)
    assert (found.n_a, found.mean_a, found.n_b, found.mean_b) == (0, None, 2, 0.5)


@pytest.mark.parametrize(
    ("a_only", "b_only", "tasks", "gap"),
    [(0, 0, 5, None), (0, 0, 6, 1), (0, 0, 200, 0.03), (10, 3, 200, 0.045), (50, 50, 100, 0.22)],
)
def test_the_detectable_gap_grows_with_the_tasks_that_flip(a_only, b_only, tasks, gap):
    assert discordant(a_only, b_only, tasks).detectable == pytest.approx(gap)


@pytest.mark.parametrize(
    ("passed", "size", "gap"), [(1, 3, None), (0, 4, 1), (0, 20, 0.25), (10, 20, 0.4)]
)
def test_the_detectable_gap_of_unpaired_verdicts(passed, size, gap):
    side = verdicts(passed, size)
    assert unpaired(side, side).detectable == pytest.approx(gap)


def test_the_detectable_gap_of_graded_pairs_is_about_two_standard_errors():
    gaps = stats.zscore(np.random.default_rng(4).normal(size=100))
    assert graded_gaps(gaps).detectable == pytest.approx(0.196, abs=0.008)


def test_holm_agrees_with_statsmodels():
    ps = (np.random.default_rng(5).random(40) ** 4).round(3).tolist()
    assert holm(ps) == pytest.approx(multipletests(ps, method="holm")[1])


def test_holm_passes_over_missing_values():
    assert holm([0.04, None, 0.01]) == [0.04, None, 0.02]
