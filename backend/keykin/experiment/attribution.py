"""Where each keyword of each published ad came from."""

from typing import NamedTuple

import numpy as np

from keykin.experiment.log import Flags, Integers, Log, Source, last_match, pairs, pick, totals


class Origins(NamedTuple):
    """Keywords with the publishing session that added each. Only a suggested keyword has a rank and iterations."""

    ad: Integers
    keyword: Integers
    session: Integers
    source: Integers
    rank: Integers
    iteration: Integers
    iteration_requested: Integers

    def where(self, rows: Flags | Integers) -> "Origins":
        return Origins(*(column[rows] for column in self))


class Attribution(NamedTuple):
    # What each publication brought into its ad, even if a later one took it out.
    added: Origins
    # What each ad holds in the end, each keyword once.
    standing: Origins


def attribute(log: Log) -> Attribution:
    """Replay each ad's publications. A keyword keeps its origin until it is dropped or added anew."""
    publications = log.publications
    ad = publications.ad[log.published.owner]
    ad_keyword = pairs(ad, log.published.keyword)
    # From here on, the rows of one keyword in one ad are adjacent and oldest first.
    order = np.argsort(ad_keyword, kind="stable")
    ad, ad_keyword = ad[order], ad_keyword[order]
    publication, keyword = log.published.owner[order], log.published.keyword[order]
    session, replaces_ad = publications.session[publication], ~publications.partial[publication]

    event = last_match(pairs(log.additions.session, log.additions.keyword), pairs(session, keyword))
    initial = last_match(log.initial.pairs(), pairs(session, keyword)) >= 0
    iteration = pick(log.additions.iteration, event, 0)
    # A keyword with no event was put there by the advertiser all the same.
    source = np.where(initial, Source.INITIAL, pick(log.additions.source, event, Source.TYPED))
    rank = pick(log.additions.rank, event, 0)
    origins = Origins(ad, keyword, session, source, rank, iteration, _requested_so_far(log, session, iteration))

    versions, last_versions = _versions(log)
    version = versions[publication]
    same_as_previous = np.diff(ad_keyword, prepend=-1) == 0
    already_in_ad = same_as_previous & (np.diff(version, prepend=0) == replaces_ad)
    is_added = ~already_in_ad | (replaces_ad & (event >= 0) & ~initial)
    origin = np.maximum.accumulate(np.where(is_added, np.arange(len(ad)), 0))
    stands = (np.diff(ad_keyword, append=-1) != 0) & (version == last_versions[ad])
    return Attribution(origins.where(is_added), origins.where(origin[stands]))


def _versions(log: Log) -> tuple[Integers, Integers]:
    """How often its ad has been replaced whole, at each publication and in the end. A partial one only adds."""
    ad, replaces_ad = log.publications.ad, ~log.publications.partial
    last_versions = totals(ad, len(log.ads), replaces_ad).astype(np.int64)
    by_ad = np.argsort(ad, kind="stable")
    versions = np.empty_like(ad)
    versions[by_ad] = np.cumsum(replaces_ad[by_ad])
    return versions - (np.cumsum(last_versions) - last_versions)[ad], last_versions


def _requested_so_far(log: Log, session: Integers, iteration: Integers) -> Integers:
    """The iteration, counting only the first round and those that the advertiser asked for."""
    rounds = log.rounds
    counted = pairs(rounds.session, rounds.iteration)[rounds.requested | (rounds.iteration == 1)]
    before_session = np.searchsorted(counted, np.arange(len(log.sessions.method)) << 32)
    return np.searchsorted(counted, pairs(session, iteration), side="right") - before_session[session]
