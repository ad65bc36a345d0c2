"""The synonymy graph: each keyword's nearest keywords by what they co-occur with."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.graph.options import NEAREST, GraphOptions


class Graph(NamedTuple):
    """Keyword k's neighbours are ids[starts[k] : starts[k + 1]], by falling score, ties by id."""

    starts: NDArray[np.int64]
    ids: NDArray[np.int32]
    scores: NDArray[np.float32]


def build_graph(
    ads: sp.csr_array, shared: NDArray[np.bool_], options: GraphOptions, progress: Callable[[float], None]
) -> Graph:
    """Each keyword's nearest 100 overall, together with its nearest 100 among the shared keywords."""
    if options != GraphOptions():
        raise NotImplementedError("only the default options are built")
    ads = sp.csr_array(ads, dtype=np.float32)
    pairs = (ads.T @ ads).tocoo()
    uses = pairs.diagonal()
    weights = np.log2(pairs.data * ads.shape[0] / (uses[pairs.row] * uses[pairs.col])) * (pairs.row != pairs.col)
    lengths = np.sqrt(np.bincount(pairs.row, weights**2, len(uses))).clip(1e-12)
    vectors = sp.csr_array((weights / lengths[pairs.row], (pairs.row, pairs.col)), pairs.shape, np.float32)
    columns = vectors.T.tocsr()
    ids, scores = [np.empty(0, np.int32)], [np.empty(0, np.float32)]
    for first in range(0, len(uses), 256):
        for keyword, row in enumerate((vectors[first : first + 256] @ columns).toarray(), first):
            row[keyword] = 0
            found = np.flatnonzero(row > 0)
            found = found[np.argsort(-row[found], kind="stable")]
            found = found[(np.arange(len(found)) < NEAREST) | (shared[found] & (np.cumsum(shared[found]) <= NEAREST))]
            ids.append(found.astype(np.int32))
            scores.append(row[found])
        progress(min(1.0, (first + 256) / len(uses)))
    return Graph(np.cumsum([len(row) for row in ids]), np.concatenate(ids), np.concatenate(scores))
