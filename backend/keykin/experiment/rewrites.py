"""What became of the rewrites that the panel offered."""

from collections.abc import Mapping

import numpy as np

from keykin.experiment.attribution import Origins
from keykin.experiment.log import Flags, Integers, Log, Performance, Source, last_match, pairs, totals, unpair
from keykin.experiment.results import Rewrites
from keykin.experiment.statistics import Clusters, Ratio, difference, estimate, ratio

_NEVER = np.iinfo(np.int64).max


def measure_rewrites(
    log: Log,
    standing: Origins,
    performance: Performance,
    grades: Mapping[str, int],
    session_clusters: Clusters,
    ad_clusters: Clusters,
) -> Rewrites:
    additions, size = log.additions, len(log.ads)
    accepted = np.unique(pairs(additions.session, additions.keyword)[additions.source == Source.REWRITE])
    # An accept proves an offer, even if the offer's own event was lost.
    offered = np.union1d(log.offered_rewrites.pairs(), accepted)
    offer_clusters = Clusters(session_clusters.of[unpair(offered).owner], session_clusters.size)
    acceptance = ratio(offer_clusters, np.isin(offered, accepted) * 1.0, np.ones(len(offered)), share=True)

    published = standing.where(standing.source == Source.REWRITE)
    is_rewrite = last_match(pairs(published.ad, published.keyword), pairs(performance.ad, performance.keyword)) >= 0
    is_other = ~is_rewrite & ~performance.whole_ad

    def first_shown(rows: Flags) -> Integers:
        days = np.full(size, _NEVER)
        shown = rows & (performance.impressions > 0)
        np.minimum.at(days, performance.ad[shown], performance.first_day[shown])
        return days

    def revenue_per_thousand(rows: Flags) -> Ratio | None:
        priced = rows & ~np.isnan(performance.cost)
        ad, cost, impressions = performance.ad[priced], performance.cost[priced], performance.impressions[priced]
        return ratio(ad_clusters, 1000 * totals(ad, size, cost), totals(ad, size, impressions))

    through_rewrite = first_shown(is_rewrite)
    # A figure for the whole ad in the same period includes the rewrite's own impressions.
    came_first = (through_rewrite < first_shown(is_other)) & (through_rewrite <= first_shown(performance.whole_ad))
    with_data = len(np.intersect1d(published.ad, totals(performance.ad, size, ~performance.whole_ad).nonzero()[0]))
    rpm, other_rpm = revenue_per_thousand(is_rewrite), revenue_per_thousand(is_other)
    return Rewrites(
        offered=len(offered),
        accepted=len(accepted),
        published=len(published.ad),
        acceptance=estimate(acceptance, lowest=0, highest=1),
        ads_with_data=with_data,
        first_impression_ads=int(came_first.sum()) if with_data else None,
        rpm=estimate(rpm, lowest=0),
        other_rpm=estimate(other_rpm, lowest=0),
        rpm_difference=estimate(difference(rpm, other_rpm)),
        grades=dict(grades),
    )
