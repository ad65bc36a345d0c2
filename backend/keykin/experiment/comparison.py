"""Work out measures for each method, and their differences."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from keykin.experiment.log import Flags, Floats, Integers
from keykin.experiment.measures import Measure
from keykin.experiment.results import Comparison, Difference, Estimate
from keykin.experiment.statistics import ALPHA, Clusters, Statistic, difference, estimate, median, ratio


class Observations(NamedTuple):
    """Ads or publishing sessions, with the columns that measures name."""

    method: Integers
    clusters: Clusters
    columns: dict[str, Floats]

    def where(self, rows: Flags) -> "Observations":
        chosen = rows.nonzero()[0]
        columns = {name: column[chosen] for name, column in self.columns.items()}
        return Observations(self.method[chosen], Clusters(self.clusters.of[chosen], self.clusters.size), columns)

    def by_method(self, methods: Sequence[str]) -> dict[str, "Observations"]:
        return {name: self.where(self.method == number) for number, name in enumerate(methods)}

    def statistic(self, measure: Measure) -> Statistic | None:
        values = self.columns[measure.numerator]
        if measure.denominator is None:
            return median(self.clusters, values)
        return ratio(self.clusters, values, self.columns[measure.denominator], share=measure.unit == "share")

    def estimate(self, measure: Measure) -> Estimate:
        if measure.unit == "count":
            return Estimate(int(self.columns[measure.numerator].sum()))
        return _bounded(self.statistic(measure), measure)


def compare(methods: Mapping[str, Observations], measures: Sequence[Measure]) -> Comparison:
    """The differences of one measure share its 5% between them, so a third method adds no false alarms."""
    pairs = list(combinations(methods, 2))
    comparison = Comparison({name: {} for name in methods}, [Difference(*pair, {}) for pair in pairs])
    for measure in measures:
        if measure.unit == "count":
            for name, rows in methods.items():
                comparison.methods[name][measure.key] = rows.estimate(measure)
            continue
        statistics = {name: rows.statistic(measure) for name, rows in methods.items()}
        for name, statistic in statistics.items():
            comparison.methods[name][measure.key] = _bounded(statistic, measure)
        widest = 1 if measure.unit == "share" else math.inf
        for pair in comparison.differences:
            gap = difference(statistics[pair.method], statistics[pair.baseline])
            pair.measures[measure.key] = estimate(gap, ALPHA / len(pairs), -widest, widest)
    return comparison


def _bounded(statistic: Statistic | None, measure: Measure) -> Estimate:
    return estimate(statistic, lowest=0, highest=1 if measure.unit == "share" else math.inf)
