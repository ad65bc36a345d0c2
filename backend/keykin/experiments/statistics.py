"""Estimates with intervals, for observations that come in clusters."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, stdtrit

from keykin.experiments.log import Flags, Floats, Integers, totals
from keykin.experiments.results import Estimate

ALPHA = 0.05
# The any-time interval is relatively tightest near eight times this many observations.
PRIOR_OBSERVATIONS = 50
# With two standard errors this is the rule of three: none in n leaves room for 3 / n.
UNSEEN_CASES = 1.5


class Clusters(NamedTuple):
    """Each observation's cluster, out of `size`. Clusters are independent; observations within one need not be."""

    of: Integers
    size: int


class Ratio(NamedTuple):
    """A ratio of two sums, or a weighted sum of such ratios."""

    value: float
    # How far leaving out each cluster moves the value. Ratios over the same clusters keep their covariance.
    swings: Floats
    # Variance that the sample cannot show, such as that of a share with no case yet.
    unseen_variance: float
    clusters: int
    observations: int

    @property
    def error(self) -> float:
        return math.sqrt(float(np.square(self.swings).sum()) + self.unseen_variance)

    def margins(self, critical: float) -> tuple[float, float] | None:
        error = self.error
        return (critical * error, critical * error) if error > 1e-12 * abs(self.value) else None


class Median(NamedTuple):
    """A median, or a difference of two. `margins` gives the interval's reach below and above the value."""

    value: float
    margins: Callable[[float], tuple[float, float] | None]
    clusters: int
    observations: int


Statistic = Ratio | Median


def ratio(clusters: Clusters, numerators: Floats | Flags, denominators: Floats, *, share: bool = False) -> Ratio | None:
    """With a cluster jackknife, which stays cautious when a few clusters hold most of the data."""
    above, below = totals(clusters.of, clusters.size, numerators), totals(clusters.of, clusters.size, denominators)
    if not (total := below.sum()):
        return None
    value, present = float(above.sum() / total), int(np.count_nonzero(below))
    swings = np.divide(above - value * below, total - below, out=np.zeros(clusters.size), where=below < total)
    observations = int(np.count_nonzero(denominators))
    unseen = (UNSEEN_CASES / observations) ** 2 if share else 0.0
    return Ratio(value, swings * math.sqrt((present - 1) / present), unseen, present, observations)


def median(clusters: Clusters, values: Floats) -> Median | None:
    """With Woodruff's interval: that of the share of values below the median, read back through the quantiles."""
    if not len(values):
        return None
    ordered = np.sort(values)
    middle = float(np.median(ordered))
    # Values that tie with the median could fall on either side, so take the less certain of the two shares.
    sides = [ratio(clusters, side, np.ones(len(values)), share=True) for side in (values < middle, values > middle)]
    error = max(side.error for side in sides if side)

    def margins(critical: float) -> tuple[float, float] | None:
        low, high = (
            math.floor((0.5 - critical * error) * len(values)),
            math.ceil((0.5 + critical * error) * len(values)),
        )
        return (middle - ordered[low], ordered[high - 1] - middle) if low >= 0 else None

    return Median(middle, margins, sides[0].clusters if sides[0] else 0, len(values))


def weighted_sum(terms: Sequence[tuple[float, Ratio]]) -> Ratio:
    return Ratio(
        value=sum(weight * term.value for weight, term in terms),
        swings=np.sum([weight * term.swings for weight, term in terms], axis=0),
        unseen_variance=sum(weight**2 * term.unseen_variance for weight, term in terms),
        clusters=min(term.clusters for _, term in terms),
        observations=sum(term.observations for _, term in terms),
    )


def difference(first: Statistic | None, second: Statistic | None) -> Statistic | None:
    if first is None or second is None:
        return None
    if isinstance(first, Ratio) and isinstance(second, Ratio):
        return weighted_sum([(1, first), (-1, second)])

    def margins(critical: float) -> tuple[float, float] | None:
        """A median's interval is lopsided, so each end combines the two sides that push towards it."""
        one, other = first.margins(critical), second.margins(critical)
        return (math.hypot(one[0], other[1]), math.hypot(one[1], other[0])) if one and other else None

    clusters, observations = min(first.clusters, second.clusters), first.observations + second.observations
    return Median(first.value - second.value, margins, clusters, observations)


def estimate(
    statistic: Statistic | None, alpha: float = ALPHA, lowest: float = -math.inf, highest: float = math.inf
) -> Estimate:
    """An interval needs two clusters and some spread; the any-time one needs more."""
    if statistic is None:
        return Estimate()
    value, freedom = statistic.value, statistic.clusters - 1
    if freedom < 1:
        return Estimate(value)

    def interval(critical: float) -> tuple[float, float] | None:
        margins = statistic.margins(critical) if math.isfinite(critical) else None
        return margins and (max(float(value - margins[0]), lowest), min(float(value + margins[1]), highest))

    one_look = float(stdtrit(freedom, 1 - alpha / 2))
    return Estimate(value, interval(one_look), interval(anytime_critical(statistic.observations, freedom, alpha)))


def anytime_critical(observations: int, freedom: int, alpha: float) -> float:
    """The t at which the Bayes factor of a normal-mixture t-test reaches 1 / alpha.

    Without an effect that factor is a martingale, so the chance that it ever gets there is at most alpha.
    """
    shrinkage = PRIOR_OBSERVATIONS / (PRIOR_OBSERVATIONS + observations)
    bound = math.pow(alpha**2 * shrinkage, 1 / (freedom + 1))
    return math.sqrt(freedom * (1 - bound) / (bound - shrinkage)) if bound > shrinkage else math.inf


def split_p_value(counts: Sequence[int], shares: Sequence[float]) -> float:
    """How likely a split this lopsided is by chance. Exact, since a small share makes chi-square unreliable."""
    total = sum(counts)
    tails = [
        min(float(bdtr(count, total, share)), float(bdtr(total - count, total, 1 - share)))
        for count, share in zip(counts, shares, strict=True)
    ]
    # With two methods, one's excess is the other's shortfall: a single test.
    tests = len(counts) if len(counts) > 2 else 1
    return min(1.0, 2 * tests * min(tails))
