"""One row for each published ad, with the sums that the paper's measures are made of."""

from typing import NamedTuple

import numpy as np

from keykin.experiment.attribution import Origins, requested_iterations
from keykin.experiment.comparison import Observations
from keykin.experiment.log import Floats, Integers, KeywordsOf, Log, Performance, Source, last_match, pairs, totals
from keykin.experiment.statistics import Clusters

# The method of an ad that keeps no suggested keyword.
NO_METHOD = -1


class Ads(NamedTuple):
    """An ad that keeps suggestions from two methods has a row for each, with that method's keywords alone."""

    rows: Observations
    without_data: int
    with_ad_level_data_only: int
    with_several_methods: int


def tabulate_ads(
    log: Log, standing: Origins, performance: Performance, catalogued: KeywordsOf, clusters: Clusters
) -> Ads:
    """`catalogued` are the stored keywords of ads that were only ever added to, and `clusters` is by ad."""
    size, width = len(log.ads), len(log.methods)
    suggested = standing.only(Source.SUGGESTED)
    typed = standing.only(Source.TYPED)
    # A cell is one method's part of one ad.
    cell = suggested.ad * width + log.sessions.method[suggested.session]
    taken = totals(cell, size * width)
    methods_in_ad = np.count_nonzero(taken.reshape(size, width), axis=1)
    cells, plain_ads = taken.nonzero()[0], (methods_in_ad == 0).nonzero()[0]
    ad = np.concatenate([cells // width, plain_ads])

    def summed(values: Integers | Floats | None = None, groups: Integers = cell) -> Floats:
        return np.concatenate([totals(groups, size * width, values)[cells], np.zeros(len(plain_ads))])

    def share(part: Floats, whole: Floats) -> Floats:
        return part / np.maximum(whole, 1)

    count = summed()
    suggested_or_typed = count + summed(groups=typed.ad * width + log.sessions.method[typed.session])
    unpublished = last_match(pairs(standing.ad, standing.keyword), catalogued.pairs()) < 0
    columns = {
        "ad": np.ones(len(ad)),
        "keywords": (totals(standing.ad, size) + totals(catalogued.owner, size, unpublished))[ad],
        "suggested": count,
        "suggested_or_typed": suggested_or_typed,
        "suggestion_ratio": share(count, suggested_or_typed),
        "rank": share(summed(suggested.rank), count),
        "top1": share(summed((suggested.rank == 1) * 1), count),
        "top10": share(summed((suggested.rank <= 10) * 1), count),
        "iteration": share(summed(suggested.iteration), count),
        "iteration_requested": share(summed(requested_iterations(log, suggested.session, suggested.iteration)), count),
    }

    has_data = totals(performance.ad, size, ~performance.whole_ad) > 0
    has_any_data = totals(performance.ad, size) > 0
    # Figures for the whole ad cannot be split between two methods, nor added to the same ad's keyword figures.
    has_whole_data = has_any_data & (methods_in_ad <= 1)
    in_whole = (performance.whole_ad != has_data[performance.ad]) & has_whole_data[performance.ad]
    columns["has_data"], columns["has_whole_data"] = has_data[ad] * 1.0, has_whole_data[ad] * 1.0
    columns["suggested_with_data"] = count * has_data[ad]
    keyword = last_match(pairs(suggested.ad, suggested.keyword), pairs(performance.ad, performance.keyword))
    matched = keyword >= 0
    for name, reached, figures in (
        ("prints", "printed", performance.impressions),
        ("clicks", "clicked", performance.clicks),
    ):
        by_keyword = totals(keyword[matched], len(cell), figures[matched])
        columns[name], columns[reached] = summed(by_keyword), summed((by_keyword > 0) * 1)
        columns[f"whole_{name}"] = totals(performance.ad, size, figures * in_whole)[ad]

    method = np.concatenate([cells % width, np.full(len(plain_ads), NO_METHOD)])
    return Ads(
        Observations(method, Clusters(clusters.of[ad], clusters.size), columns),
        without_data=int(np.count_nonzero(~has_any_data)),
        with_ad_level_data_only=int(np.count_nonzero(has_any_data & ~has_data)),
        with_several_methods=int(np.count_nonzero(methods_in_ad > 1)),
    )
