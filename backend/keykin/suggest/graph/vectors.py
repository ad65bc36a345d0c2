"""The weighted co-occurrence vectors of the groups."""

from concurrent.futures import Executor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.graph.groups import Groups
from keykin.suggest.graph.weights import Weighting

PAIRS_AT_ONCE = 1_000_000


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
