import numpy as np
import pytest

from keykin.ads.results import expected_conversions, shrunk_rates, wasteful_terms


def account(seed, repeats=1):
    """Long-tailed clicks and prices, with one conversion rate for every term."""
    random = np.random.default_rng(seed)
    clicks = random.zipf(1.7, 2000).clip(max=600)
    return clicks, clicks * random.lognormal(0, 0.7, 2000), random.binomial(clicks, 0.04) * repeats


def test_one_lucky_click_ranks_below_a_long_good_record():
    lucky, proven, poor, untried = shrunk_rates([1, 30, 19, 0], [1, 100, 899, 0])
    assert proven > lucky > untried > poor
    assert untried == pytest.approx(0.05)


def test_shrunk_rates_are_nearer_the_truth_than_raw_ones():
    random = np.random.default_rng(0)
    truth, clicks = random.beta(2, 38, 5000), random.zipf(1.7, 5000).clip(max=600)
    conversions = random.binomial(clicks, truth)
    error = np.square(shrunk_rates(conversions, clicks) - truth).mean()
    assert error < np.square(conversions / clicks - truth).mean() / 10


@pytest.mark.parametrize("repeats", [1, 3])
def test_chance_alone_is_seldom_called_waste(repeats):
    assert sum(wasteful_terms(*account(seed, repeats)).any() for seed in range(300)) <= 6


def test_a_planted_term_is_found():
    clicks, cost, conversions = account(0)
    clicks[7], cost[7], conversions[7] = 300, 400, 0
    assert np.flatnonzero(wasteful_terms(clicks, cost, conversions)).tolist() == [7]


def test_neither_a_few_dear_clicks_nor_many_cheap_ones_are_waste():
    assert not wasteful_terms([1000, 3, 900], [1000, 900, 3], [50, 0, 0]).any()


def test_a_report_without_clicks_is_judged_by_cost():
    assert wasteful_terms([0, 0], [450, 20], [0, 8]).tolist() == [True, False]


def test_a_campaign_that_tracks_no_conversions_is_not_judged():
    assert expected_conversions([500, 500], [90, 90], [50, 0], [0, 1]).tolist() == [25, 0]


@pytest.mark.parametrize("numbers", [[], [0, 0]])
def test_no_data_proves_nothing(numbers):
    assert not wasteful_terms(numbers, numbers, numbers).any()
    assert not shrunk_rates(numbers, numbers).any()
