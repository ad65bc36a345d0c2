"""Where each keyword of each published ad came from, and the sums that the paper's measures are made of."""

from typing import NamedTuple

import numpy as np

from keykin.experiments.log import (
    Floats,
    Integers,
    KeywordsOf,
    Log,
    Performance,
    Source,
    last_match,
    pairs,
    pick,
    totals,
    unpair,
)
from keykin.experiments.measures import Observations
from keykin.experiments.statistics import Clusters

# The method of an ad that keeps no suggested keyword.
NO_METHOD = -1


class Origins(NamedTuple):
    """Keywords with the publishing session that added each. Only a suggested keyword has a rank and an iteration."""

    ad: Integers
    keyword: Integers
    session: Integers
    source: Integers
    rank: Integers
    iteration: Integers

    def only(self, source: Source) -> "Origins":
        rows = (self.source == source).nonzero()[0]
        return Origins(*(column[rows] for column in self))


class Attribution(NamedTuple):
    # What each ad holds in the end, each keyword once.
    standing: Origins
    # How many suggested keywords each session published, even if a later one took them out.
    kept_by_session: Floats


def attribute(log: Log) -> Attribution:
    """Replay each ad's publications. A keyword keeps its origin until it is dropped or added anew."""
    publications, additions = log.publications, log.additions
    ad_keyword = pairs(publications.ad[log.published.owner], log.published.keyword)
    # From here on, the rows of one keyword in one ad are adjacent and oldest first.
    order = np.argsort(ad_keyword, kind="stable")
    ad_keyword, publication = ad_keyword[order], log.published.owner[order]
    ad, keyword = unpair(ad_keyword)
    session, replaces_ad = publications.session[publication], ~publications.partial[publication]

    session_keyword = pairs(session, keyword)
    event = last_match(pairs(additions.session, additions.keyword), session_keyword)
    initial = last_match(log.initial.pairs(), session_keyword) >= 0
    # A keyword with no event was put there by the advertiser all the same.
    source = np.where(initial, Source.INITIAL, pick(additions.source, event, Source.TYPED))

    versions, last_versions = _versions(log)
    version = versions[publication]
    already_in_ad = (np.diff(ad_keyword, prepend=-1) == 0) & (np.diff(version, prepend=0) == replaces_ad)
    is_added = ~already_in_ad | (replaces_ad & (event >= 0) & ~initial)
    kept = totals(session[is_added & (source == Source.SUGGESTED)], len(log.sessions.method))

    stands = (np.diff(ad_keyword, append=-1) != 0) & (version == last_versions[ad])
    origin = np.maximum.accumulate(np.where(is_added, np.arange(len(ad)), 0))[stands]
    rank, iteration = pick(additions.rank, event[origin], 0), pick(additions.iteration, event[origin], 0)
    return Attribution(Origins(ad[origin], keyword[origin], session[origin], source[origin], rank, iteration), kept)


def _versions(log: Log) -> tuple[Integers, Integers]:
    """How often its ad has been replaced whole, at each publication and in the end. A partial one only adds."""
    ad, replaces_ad = log.publications.ad, ~log.publications.partial
    last_versions = totals(ad, len(log.ads), replaces_ad).astype(np.int64)
    by_ad = np.argsort(ad, kind="stable")
    versions = np.empty_like(ad)
    versions[by_ad] = np.cumsum(replaces_ad[by_ad])
    return versions - (np.cumsum(last_versions) - last_versions)[ad], last_versions


def requested_iterations(log: Log, session: Integers, iteration: Integers) -> Integers:
    """The iteration, counting only the first round and those that the advertiser asked for."""
    rounds = log.rounds
    counted = pairs(rounds.session, rounds.iteration)[rounds.requested | (rounds.iteration == 1)]
    before_session = np.searchsorted(counted, np.arange(len(log.sessions.method)) << 32)
    return np.searchsorted(counted, pairs(session, iteration), side="right") - before_session[session]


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
