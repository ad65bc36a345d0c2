"""The weighted co-occurrence vectors. Keywords in exactly the same ads are twins, and share one vector."""

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.graph.options import GraphOptions

VOTING_ROUNDS = 2
TELLING_USES = 30  # a keyword with about this many uses says most about an ad's topic

Floats = NDArray[np.floating]

PAIRS_AT_ONCE = 1_000_000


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


def mutual_information(together: Floats, left: Floats, right: Floats, ads: int) -> Floats:
    """Equation 6 of the paper, from the number of ads with both keywords, with each, and in all."""
    return np.log2(together * ads / (left * right))


def log_likelihood_ratio(together: Floats, left: Floats, right: Floats, ads: int) -> Floats:
    """Dunning's G² of the two keywords' 2 by 2 table."""
    together, left, right = (counts.astype(np.float64) for counts in (together, left, right))

    def cell(seen: Floats, row: Floats, column: Floats) -> Floats:
        return seen * np.log(np.maximum(seen * ads, 1) / np.maximum(row * column, 1))

    both = cell(together, left, right)
    one = cell(left - together, left, ads - right) + cell(right - together, ads - left, right)
    neither = cell(ads - left - right + together, ads - left, ads - right)
    return 2 * (both + one + neither)


def inverse_frequency(uses: Floats, ads: int) -> Floats:
    return np.log2(ads / uses)


class Weighting(NamedTuple):
    pair: Callable[[Floats, Floats, Floats, int], Floats]
    column: Callable[[Floats, int], Floats] = lambda uses, _: np.ones_like(uses)


WEIGHTINGS = {
    "mi": Weighting(mutual_information),
    "tfidf": Weighting(lambda together, *_: together, inverse_frequency),
    "llr": Weighting(log_likelihood_ratio),
}

# At unit length these are the roots of the normalised counts, whose cosine is at least the Jensen-Shannon similarity.
ROOTS = Weighting(lambda together, *_: np.sqrt(together))


def weighting_for(options: GraphOptions) -> Weighting:
    return ROOTS if options.similarity == "jensen-shannon" else WEIGHTINGS[options.weighting]


class Vectors(NamedTuple):
    """The cosine of groups i and j is sum(rows[i, k] * rows[j, k] * column_weights[k]) / lengths[i] / lengths[j]."""

    rows: list[sp.csr_array]  # consecutive strips of one symmetric matrix
    column_weights: NDArray[np.float32]
    lengths: NDArray[np.float32]
    twin_scores: NDArray[np.float32]  # the cosine of two members of one group


def weigh(groups: Groups, weighting: Weighting, threads: Executor) -> Vectors:
    count, ads = groups.ads.shape
    by_ad = groups.ads.T.tocsr()
    uses = np.diff(groups.ads.indptr).astype(np.float32)
    sizes = np.diff(groups.starts).astype(np.float32)
    factors = weighting.column(uses, ads).astype(np.float32) ** 2
    column_weights = factors * sizes
    outside, per_twin = np.empty((2, count), np.float32)  # the parts of each squared length

    def weigh_strip(strip: slice) -> sp.csr_array:
        pairs: sp.csr_array = groups.ads[strip] @ by_ad
        widths = np.diff(pairs.indptr)
        values = weighting.pair(pairs.data, np.repeat(uses[strip], widths), uses.take(pairs.indices), ads)
        pairs.data = values = values.astype(np.float32, copy=False)
        diagonal = np.flatnonzero(
            pairs.indices == np.repeat(np.arange(strip.start, strip.stop, dtype=np.int32), widths)
        )
        own = values[diagonal]
        values[diagonal] = 0
        outside[strip] = np.add.reduceat(values * values * column_weights.take(pairs.indices), pairs.indptr[:-1])
        per_twin[strip] = own * own * factors[strip]
        values[diagonal] = own * (1 - 1 / sizes[strip])  # a keyword co-occurs with its twins but not with itself
        return pairs

    work = np.cumsum(groups.ads @ np.diff(by_ad.indptr).astype(np.float64))
    cuts = sorted({*np.searchsorted(work, np.arange(0, work[-1], PAIRS_AT_ONCE)).tolist(), count})
    rows = list(threads.map(weigh_strip, [slice(*ends) for ends in pairwise(cuts)]))

    squares = outside + (sizes - 1) * per_twin
    squares[squares == 0] = 1
    return Vectors(rows, column_weights, np.sqrt(squares), (outside + (sizes - 2).clip(0) * per_twin) / squares)
