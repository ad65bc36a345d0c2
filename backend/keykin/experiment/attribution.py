"""Where each keyword of each published ad came from."""

from typing import NamedTuple

import numpy as np

from keykin.experiment.log import Floats, Integers, Log, Source, last_match, pairs, pick, totals, unpair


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
