"""Seeded experiments, looked at daily. `TRIALS=2000 pytest -s` on this file prints the rates more precisely."""

import os
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats

from keykin.experiments.measures import CTR, DECIDING, Observations, compare
from keykin.experiments.report import judge
from keykin.experiments.results import SampleRatio
from keykin.experiments.statistics import Clusters

TRIALS = int(os.environ.get("TRIALS", "100"))
DAYS, SESSIONS = 28, 2800
FAIR_SPLIT = SampleRatio("sessions", {}, {}, 1, mismatch=False)


class Design(NamedTuple):
    shares: tuple[float, ...] = (0.5, 0.5)
    advertisers: int = 300
    by_advertiser: bool = False
    rate: float = 0.3


DESIGNS = {
    "even": Design(),
    "by advertiser": Design(by_advertiser=True),
    "90 to 10, rare accepts": Design(shares=(0.9, 0.1), rate=0.05),
    "three methods, 12 advertisers": Design(shares=(0.34, 0.33, 0.33), advertisers=12),
}


def daily_looks(design, seed, measures, lift=1.0):
    """Advertisers differ widely in size, keenness and click rate, and impressions are long-tailed."""
    random, size = np.random.default_rng(seed), design.advertisers
    weights = random.lognormal(0, 1, size)
    advertiser = random.choice(size, SESSIONS, p=weights / weights.sum())
    draws = random.choice(len(design.shares), size if design.by_advertiser else SESSIONS, p=design.shares)
    method = draws[advertiser] if design.by_advertiser else draws
    keenness = random.beta(3 * design.rate, 3 * (1 - design.rate), size)[advertiser]
    kept = random.random(SESSIONS) < keenness * np.where(method == 0, lift, 1)
    prints = np.floor(random.lognormal(5, 1.5, SESSIONS)) * kept
    clicks = random.poisson(prints * random.lognormal(-4, 0.5, size)[advertiser])
    columns = {"opened": np.ones(SESSIONS), "kept": kept * 1.0, "prints": prints, "clicks": clicks * 1.0}
    sessions = Observations(method, Clusters(advertiser, size), columns)
    for day in range(1, DAYS + 1):
        so_far = sessions.where(np.arange(SESSIONS) < SESSIONS * day / DAYS)
        yield compare(so_far.by_method("abc"[: len(design.shares)]), measures)


def differ(look, measure, kind):
    intervals = [getattr(pair.measures[measure.key], kind) for pair in look.differences]
    return any(interval and not interval[0] <= 0 <= interval[1] for interval in intervals)


def alarms(design, seed):
    looks = list(daily_looks(design, seed, [DECIDING, CTR]))
    return {
        "daily": any(differ(look, DECIDING, "anytime") or judge(look, FAIR_SPLIT).leader for look in looks),
        "once": differ(looks[-1], DECIDING, "interval"),
        "CTR daily": any(differ(look, CTR, "anytime") for look in looks),
        "CTR once": differ(looks[-1], CTR, "interval"),
        "one-look interval, daily": any(differ(look, DECIDING, "interval") for look in looks),
    }


@pytest.mark.parametrize("name", DESIGNS)
def test_equal_methods_are_called_different_at_most_5_percent_of_the_time(name):
    trials = [alarms(DESIGNS[name], seed) for seed in range(TRIALS)]
    counts = {kind: sum(trial[kind] for trial in trials) for kind in trials[0]}
    print(name, {kind: f"{count / TRIALS:.1%}" for kind, count in counts.items()})
    peeking = counts.pop("one-look interval, daily")
    assert max(counts.values()) <= stats.binom.ppf(0.995, TRIALS, 0.05), counts
    assert counts["daily"] <= 0.05 * TRIALS < peeking


def test_a_planted_difference_is_found():
    def first_leader(seed):
        leaders = (judge(look, FAIR_SPLIT).leader for look in daily_looks(Design(), seed, [DECIDING], lift=1.3))
        return next(filter(None, leaders), None)

    leaders = [first_leader(seed) for seed in range(TRIALS)]
    print(f"found in {leaders.count('a') / TRIALS:.1%}")
    assert leaders.count("a") >= 0.85 * TRIALS
    assert "b" not in leaders
