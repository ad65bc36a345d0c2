"""The intervals against SciPy and against their definitions."""

import numpy as np
import pytest
from scipy import integrate, stats

from keykin.experiments import statistics
from keykin.experiments.statistics import Clusters, anytime_critical, difference, estimate, median, ratio, split_p_value

random = np.random.default_rng(0)
VALUES, OTHERS = random.lognormal(size=(2, 30))
ONES = np.ones(30)
SINGLES = Clusters(np.arange(30), 30)


def test_a_mean_of_independent_values_has_the_t_interval():
    expected = stats.ttest_1samp(VALUES, 0).confidence_interval()
    assert estimate(ratio(SINGLES, VALUES, ONES)).interval == pytest.approx(expected)


def test_methods_that_share_advertisers_have_the_paired_interval():
    gap = difference(ratio(SINGLES, VALUES, ONES), ratio(SINGLES, OTHERS, ONES))
    assert estimate(gap).interval == pytest.approx(stats.ttest_rel(VALUES, OTHERS).confidence_interval())


def test_copies_within_a_cluster_add_no_certainty():
    copies = ratio(Clusters(np.repeat(SINGLES.of, 50), 30), np.repeat(VALUES, 50), np.ones(1500))
    assert estimate(copies).interval == pytest.approx(estimate(ratio(SINGLES, VALUES, ONES)).interval)


def test_swings_are_those_of_leaving_each_cluster_out():
    clusters = random.integers(0, 5, 30)
    found = ratio(Clusters(clusters, 5), VALUES, OTHERS)
    left_out = [VALUES[clusters != each].sum() / OTHERS[clusters != each].sum() for each in range(5)]
    assert found.swings == pytest.approx((found.value - np.array(left_out)) * (4 / 5) ** 0.5)


def test_no_interval_is_claimed_without_two_clusters_or_any_spread():
    assert estimate(ratio(Clusters(np.zeros(30, int), 1), VALUES, ONES)).interval is None
    assert estimate(ratio(SINGLES, ONES / 3, ONES)).interval is None
    assert estimate(ratio(SINGLES, ONES, 0 * ONES)).value is None


def test_a_share_with_no_case_leaves_room_for_some():
    exact = stats.binomtest(0, 30).proportion_ci().high
    assert estimate(ratio(SINGLES, 0 * ONES, ONES, share=True), lowest=0).interval == pytest.approx(
        (0, exact), abs=0.02
    )


def test_a_median_of_independent_values_has_about_the_order_statistics_interval():
    values = random.normal(size=400)
    expected = stats.quantile_test(values).confidence_interval()
    assert estimate(median(Clusters(np.arange(400), 400), values)).interval == pytest.approx(expected, abs=0.02)


def test_medians_on_either_side_of_a_tie_are_not_called_different():
    twos, threes = (median(Clusters(np.arange(400), 400), np.repeat([2.0, 3.0], [n, 400 - n])) for n in (205, 195))
    low, high = estimate(difference(threes, twos)).interval
    assert (threes.value - twos.value, low < 0 < high) == (1, True)


@pytest.mark.parametrize(("observations", "freedom"), [(100, 40), (2000, 15), (5000, 80)])
def test_the_anytime_bound_is_where_the_bayes_factor_reaches_twenty(observations, freedom):
    t = anytime_critical(observations, freedom, 0.05)
    spread = (observations / statistics.PRIOR_OBSERVATIONS) ** 0.5
    shifts = np.linspace(-6, 2.5 * t + 6, 300)
    mixed = integrate.simpson(stats.nct.pdf(t, freedom, shifts) * stats.norm.pdf(shifts, scale=spread), x=shifts)
    assert mixed / stats.t.pdf(t, freedom) == pytest.approx(20, rel=1e-3)


def test_the_split_is_tested_exactly():
    assert split_p_value([560, 440], [0.5, 0.5]) == pytest.approx(stats.binomtest(560, 1000).pvalue)
    assert split_p_value([8, 2], [0.99, 0.01]) > 0.001 > stats.chisquare([8, 2], [9.9, 0.1]).pvalue
    assert split_p_value([400, 400, 200], [1 / 3] * 3) < 1e-9
    assert split_p_value([0, 0], [0.5, 0.5]) == 1
