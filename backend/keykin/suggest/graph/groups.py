"""Keywords that occur in exactly the same ads are twins. The search handles each group of twins once."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

VOTING_ROUNDS = 2
TELLING_USES = 30  # a keyword with about this many uses says most about an ad's topic


class Groups(NamedTuple):
    """Group g is the keywords members[starts[g] : starts[g + 1]]. Groups of one topic are numbered together."""

    starts: NDArray[np.int64]
    members: NDArray[np.int32]
    ads: sp.csr_array  # group by ad


def group_twins(ads: sp.csr_array) -> Groups:
    """The groups of all keywords that share an ad with another keyword."""
    by_keyword = ads.T.tocsr().astype(np.float32, copy=False)
    company = by_keyword @ (np.diff(ads.indptr) - 1.0)
    keywords = np.flatnonzero(company).astype(np.int32)

    # Among a million keywords, two different sets of ads get the same 64-bit sum in one build of 30 million.
    tokens = np.random.default_rng(0).integers(2**64, size=ads.shape[0], dtype=np.uint64)
    fingerprints = (by_keyword.astype(np.uint64) @ tokens)[keywords]
    _, first, group = np.unique(fingerprints, return_index=True, return_inverse=True)
    leaders = keywords[first]

    order = np.lexsort([leaders, company[leaders], _topics(by_keyword[leaders])])
    members = keywords[np.argsort(np.argsort(order)[group], kind="stable")]
    starts = np.concatenate([[0], np.cumsum(np.bincount(group)[order])])
    return Groups(starts, members, by_keyword[leaders[order]])


def _topics(by_group: sp.csr_array) -> NDArray[np.int64]:
    """A rough topic for each group, by label propagation. It affects speed alone."""
    by_ad = by_group.T.tocsr()
    uses = np.diff(by_group.indptr)
    say = (16 * np.sqrt(np.minimum(uses, TELLING_USES**2 / uses))).astype(np.int64) + 1
    topics = np.arange(len(uses))
    for _ in range(VOTING_ROUNDS):
        topics = _vote(by_group, _vote(by_ad, topics, say), np.diff(by_ad.indptr))
    return topics


def _vote(voters: sp.csr_array, choices: NDArray[np.int64], say: NDArray[np.integer]) -> NDArray[np.int64]:
    """For each row, the choice with the most say among the row's columns."""
    width = choices.max(initial=0) + 1
    tally = voters @ sp.csr_array((say.astype(np.float32), choices, np.arange(len(choices) + 1)), (len(choices), width))
    ranked = np.append(tally.data.astype(np.int64) * width + tally.indices, 0)
    winners: NDArray[np.int64] = np.maximum.reduceat(ranked, tally.indptr[:-1]) % width
    return winners
