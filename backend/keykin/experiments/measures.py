"""Every measure, defined once, and how it is worked out for each method and for their differences."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from keykin.experiments.log import Flags, Floats, Integers
from keykin.experiments.results import Comparison, Difference, Estimate
from keykin.experiments.statistics import ALPHA, Clusters, Statistic, difference, estimate, median, ratio

Unit = Literal["count", "median", "number", "share", "rate"]


class Measure(NamedTuple):
    """The sum of one column over the sum of another; with no denominator, one column's total or median."""

    key: str
    label: str
    symbol: str
    unit: Unit
    numerator: str
    denominator: str | None = None


ADS = Measure("ads", "Ads", "", "count", "ad")
KEYWORDS = [
    Measure("keywords_mean", "Keywords, mean", "", "number", "keywords", "ad"),
    Measure("keywords_median", "Keywords, median", "", "median", "keywords"),
]
TABLE_1 = [
    ADS,
    *KEYWORDS,
    Measure("suggested_mean", "Suggested, mean", "", "number", "suggested", "ad"),
    Measure("suggested_median", "Suggested, median", "", "median", "suggested"),
]
TABLE_2 = [
    Measure("suggestion_ratio", "Suggestion ratio", "Sr", "share", "suggestion_ratio", "ad"),
    Measure("suggestion_ratio_pooled", "Suggestion ratio, pooled", "", "share", "suggested", "suggested_or_typed"),
    Measure("rank", "Rank taken", "R", "number", "rank", "ad"),
    Measure("top1", "Taken at rank 1", "T@1", "share", "top1", "ad"),
    Measure("top10", "Taken up to rank 10", "T@10", "share", "top10", "ad"),
    Measure("iteration", "Iteration", "I", "number", "iteration", "ad"),
    Measure("iteration_requested", "Iteration, requested", "", "number", "iteration_requested", "ad"),
]
TABLE_3 = [
    Measure("keyword_prints", "Prints per keyword", "Pk", "number", "prints", "suggested_with_data"),
    Measure("keyword_clicks", "Clicks per keyword", "Ck", "number", "clicks", "suggested_with_data"),
    Measure("print_efficiency", "Keywords with a print", "εP", "share", "printed", "suggested_with_data"),
    Measure("click_efficiency", "Keywords with a click", "εC", "share", "clicked", "suggested_with_data"),
]
AD_PRINTS = Measure("ad_prints", "Prints per ad", "Pa", "number", "prints", "has_data")
AD_CLICKS = Measure("ad_clicks", "Clicks per ad", "Ca", "number", "clicks", "has_data")
CTR = Measure("ctr", "Click-through rate", "CTR", "rate", "clicks", "prints")
TABLE_4 = [Measure("ads_with_data", "Ads with keyword data", "", "count", "has_data"), AD_PRINTS, AD_CLICKS, CTR]
WINSORISED_CLICKS = Measure("ad_clicks_winsorised", "Clicks per ad", "", "number", "capped_clicks", "has_data")
WINSORISED = [
    Measure("ad_prints_winsorised", "Prints per ad", "", "number", "capped_prints", "has_data"),
    WINSORISED_CLICKS,
    Measure("ctr_winsorised", "Click-through rate", "", "rate", "capped_clicks", "capped_prints"),
]
WHOLE_AD = [
    Measure("whole_ads_with_data", "Ads with any data", "", "count", "has_whole_data"),
    Measure("whole_ad_prints", "Prints, whole ad", "", "number", "whole_prints", "has_whole_data"),
    Measure("whole_ad_clicks", "Clicks, whole ad", "", "number", "whole_clicks", "has_whole_data"),
    Measure("whole_ad_ctr", "CTR, whole ad", "", "rate", "whole_clicks", "whole_prints"),
]
AD_MEASURES = [*TABLE_1, *TABLE_2, *TABLE_3, *TABLE_4, *WINSORISED, *WHOLE_AD]
WITHOUT_SUGGESTIONS = [ADS, *KEYWORDS, *WHOLE_AD]

# The one measure that the verdict rests on. It is over all assigned sessions, so saying nothing costs a method.
DECIDING = Measure("kept_share", "Published with a suggestion", "", "share", "kept", "opened")
STAGES = [
    Measure("got_suggestions_share", "Got suggestions", "", "share", "got_suggestions", "opened"),
    Measure("accepted_share", "Accepted one", "", "share", "accepted", "opened"),
    Measure("published_share", "Published", "", "share", "published", "opened"),
    DECIDING,
]
STAGE_COUNTS = [
    Measure("opened", "Opened", "", "count", "opened"),
    *(Measure(stage.numerator, stage.label, "", "count", stage.numerator) for stage in STAGES),
]
KEPT_KEYWORDS = Measure("kept_keywords", "Suggestions published per session", "", "number", "kept_keywords", "opened")
FUNNEL = [*STAGE_COUNTS, *STAGES, KEPT_KEYWORDS]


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
