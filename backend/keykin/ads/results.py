"""The statistics of an account's search terms. Each array has one number for each term; 0 stands for unknown."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.float64]

# How often one call of `proven_waste` may find any waste in an account that has none.
FALSE_ALARMS = 0.01


def shrunk_rates(successes: ArrayLike, trials: ArrayLike) -> Numbers:
    """Clicks an impression or conversions a click, drawn towards the account's mean where there are few trials.

    Each term starts with as many trials at the mean rate as bring one success.
    """
    trials = np.asarray(trials, float)
    successes = np.clip(np.asarray(successes, float), 0, trials)
    if not successes.any():
        return np.zeros_like(trials)
    return np.asarray((successes + 1) / (trials + trials.sum() / successes.sum()))


def expected_conversions(
    clicks: ArrayLike, cost: ArrayLike, conversions: ArrayLike, campaigns: ArrayLike | None = None
) -> Numbers:
    """The converting clicks that each term would have had, were it no worse than the rest.

    It is the least that its clicks and its cost would earn, in the account and in its campaign (a number from 0).
    So a term is not blamed for dear clicks, for a brand campaign's high rate, or for a campaign that tracks nothing.
    """
    clicks, cost, conversions = (np.asarray(numbers, float).clip(0) for numbers in (clicks, cost, conversions))
    # One click can convert several times. The terms that had a single click show how often.
    repeats = conversions[(clicks == 1) & (conversions > 0)]
    converting = conversions / max(repeats.mean() if repeats.size else 1, 1)
    account = np.zeros(len(clicks), np.intp)
    shares = []
    for peers in [account] if campaigns is None else [account, np.asarray(campaigns, np.intp)]:
        for spent in (clicks, cost):
            total, earned = np.bincount(peers, spent)[peers], np.bincount(peers, converting)[peers]
            shares.append(np.divide(earned * spent, total, out=np.full(len(spent), np.inf), where=total > 0))
    return np.asarray(np.nan_to_num(np.minimum.reduce(shares), posinf=0))


def proven_waste(expected: ArrayLike, conversions: ArrayLike, account_conversions: float) -> NDArray[np.bool_]:
    """Which terms or words never converted, where chance cannot explain it. Give all of them, converting or not.

    Only those with the most expected conversions are put to the test: as many as keep the sum of their chances of
    having none within FALSE_ALARMS. That choice does not look at who converted, so the bound holds for any number.
    """
    expected = np.asarray(expected, float)
    if account_conversions <= 0:
        return np.zeros(len(expected), bool)
    chances = (1 - expected / account_conversions).clip(0) ** account_conversions
    rising = np.sort(chances)
    too_likely = rising[np.cumsum(rising) > FALSE_ALARMS]
    return np.asarray((chances < too_likely.min(initial=1)) & (np.asarray(conversions, float) <= 0))


def wasteful_terms(
    clicks: ArrayLike, cost: ArrayLike, conversions: ArrayLike, campaigns: ArrayLike | None = None
) -> NDArray[np.bool_]:
    """Which of all an account's search terms are proven waste."""
    expected = expected_conversions(clicks, cost, conversions, campaigns)
    return proven_waste(expected, conversions, float(np.sum(conversions)))
