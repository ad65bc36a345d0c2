"""What became of the rewrites that were offered in the panel, or exported to an ad platform."""

import numpy as np

from keykin.experiments.ads import Origins
from keykin.experiments.log import (
    Flags,
    Integers,
    KeywordsOf,
    Log,
    Performance,
    Source,
    last_match,
    pairs,
    totals,
    unpair,
)
from keykin.experiments.results import Rewrites
from keykin.experiments.statistics import Clusters, Ratio, difference, estimate, ratio

_NEVER = np.iinfo(np.int64).max


def panel_rewrites(
    log: Log, standing: Origins, performance: Performance, session_clusters: Clusters, ad_clusters: Clusters
) -> Rewrites:
    additions = log.additions
    accepted = pairs(additions.session, additions.keyword)[additions.source == Source.REWRITE]
    # An accept proves an offer, even if the offer's own event was lost.
    offered = np.union1d(log.offered_rewrites.pairs(), accepted)
    offers = Clusters(session_clusters.of[unpair(offered).owner], session_clusters.size)
    published = standing.only(Source.REWRITE)
    in_ads = KeywordsOf(published.ad, published.keyword)
    return _measure(offers, np.isin(offered, accepted), in_ads, performance, ad_clusters)


def exported_rewrites(
    exported: KeywordsOf, catalogued: KeywordsOf, performance: Performance, advertisers: Integers, by_ad: bool
) -> Rewrites:
    """All by ad. A rewrite counts as accepted once an import shows it in its ad, as a keyword or with figures."""
    clusters = np.arange(len(advertisers)) if by_ad or not advertisers.any() else advertisers
    accepted = np.isin(exported.pairs(), np.append(catalogued.pairs(), pairs(performance.ad, performance.keyword)))
    offers, ad_clusters = Clusters(clusters[exported.owner], len(clusters)), Clusters(clusters, len(clusters))
    in_ads = KeywordsOf(exported.owner[accepted], exported.keyword[accepted])
    return _measure(offers, accepted, in_ads, performance, ad_clusters)


def _measure(
    offers: Clusters, accepted: Flags, in_ads: KeywordsOf, performance: Performance, ad_clusters: Clusters
) -> Rewrites:
    size = len(ad_clusters.of)
    is_rewrite = last_match(in_ads.pairs(), pairs(performance.ad, performance.keyword)) >= 0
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
    with_data = int(np.count_nonzero(totals(performance.ad, size, ~performance.whole_ad)[np.unique(in_ads.owner)]))
    rpm, other_rpm = revenue_per_thousand(is_rewrite), revenue_per_thousand(is_other)
    return Rewrites(
        offered=len(accepted),
        accepted=int(accepted.sum()),
        acceptance=estimate(ratio(offers, accepted, np.ones(len(accepted)), share=True), lowest=0, highest=1),
        in_ads=len(in_ads.owner),
        ads_with_data=with_data,
        first_impression_ads=int(came_first.sum()) if with_data else None,
        rpm=estimate(rpm, lowest=0),
        other_rpm=estimate(other_rpm, lowest=0),
        rpm_difference=estimate(difference(rpm, other_rpm)),
    )
