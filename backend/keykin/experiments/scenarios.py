"""The paper's tables, figure and projection, over the ads up to a keyword limit."""

from collections.abc import Mapping, Sequence

import numpy as np

from keykin.experiments.ads import NO_METHOD
from keykin.experiments.measures import (
    AD_CLICKS,
    AD_MEASURES,
    AD_PRINTS,
    CTR,
    WITHOUT_SUGGESTIONS,
    Measure,
    Observations,
    compare,
)
from keykin.experiments.results import CtrAtLimit, Estimate, Projection, Scenario
from keykin.experiments.statistics import Ratio, estimate, weighted_sum

WINSOR_QUANTILE = 0.95
KEYWORD_LIMITS = (5, 10, 25, 50, 75, 100, 200, 500, None)


def scenario(ads: Observations, methods: Sequence[str], limit: float) -> Scenario:
    ads = ads.where(ads.columns["keywords"] <= limit)
    caps: dict[str, float | None] = {}
    for name in "prints", "clicks":
        # One cap for all methods. Most ads get no click, so zeros would drag it down to nothing.
        values = ads.columns[name]
        cap = caps[name] = float(np.quantile(values[values > 0], WINSOR_QUANTILE)) if values.any() else None
        ads.columns[f"capped_{name}"] = np.minimum(values, cap or 0)
    by_method, plain = ads.by_method(methods), ads.where(ads.method == NO_METHOD)
    return Scenario(
        comparison=compare(by_method, AD_MEASURES),
        without_suggestions={measure.key: plain.estimate(measure) for measure in WITHOUT_SUGGESTIONS},
        projection={method: _projection(method, by_method, plain) for method in methods if len(methods) > 1},
        caps=caps,
    )


def ctr_by_keyword_limit(ads: Observations, methods: Sequence[str]) -> list[CtrAtLimit]:
    needed = ads._replace(columns={name: ads.columns[name] for name in ("keywords", "prints", "clicks")})
    by_method = needed.by_method(methods)
    return [
        CtrAtLimit(
            limit,
            {
                method: rows.where(rows.columns["keywords"] <= (limit or np.inf)).estimate(CTR)
                for method, rows in by_method.items()
            },
        )
        for limit in KEYWORD_LIMITS
    ]


def _projection(method: str, by_method: Mapping[str, Observations], plain: Observations) -> Projection:
    prints, clicks = _extra(method, by_method, AD_PRINTS), _extra(method, by_method, AD_CLICKS)

    def share(extra: Estimate, column: str) -> float | None:
        total = float(plain.columns[column].sum())
        return extra.value / total if total and extra.value is not None else None

    return Projection(prints, clicks, share(prints, "whole_prints"), share(clicks, "whole_clicks"))


def _extra(method: str, by_method: Mapping[str, Observations], per_ad: Measure) -> Estimate:
    """For each other method: its ads with data, times the gap between the two averages."""
    averages = {name: found for name, rows in by_method.items() if isinstance(found := rows.statistic(per_ad), Ratio)}
    own = averages.pop(method, None)
    if own is None or not averages:
        return Estimate()
    losses = [(-float(average.observations), average) for average in averages.values()]
    return estimate(weighted_sum([(-sum(ads for ads, _ in losses), own), *losses]))
