"""Everything that the search reads."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.graph.groups import Groups
from keykin.suggest.graph.lanes import LANES, aligned_zeros
from keykin.suggest.graph.postings import Postings, pack
from keykin.suggest.graph.ranking import tag_keywords
from keykin.suggest.graph.vectors import Vectors

HEAD_SHARE = 0.015  # of the vectors' squared length
ROUNDING_MARGIN = 1.001
CHUNK = 4 * LANES  # groups that are ruled out together; one bit each in a 64-bit mask


class Head(NamedTuple):
    """The unit vectors in the commonest columns, which hold most of the multiplications and little of the score."""

    starts: NDArray[np.uint64]
    columns: NDArray[np.uint32]  # commonest first in each row
    values: NDArray[np.float32]
    lengths: NDArray[np.float32]  # rounded up, and padded to whole chunks
    chunk_lengths: NDArray[np.float32]  # the longest in each chunk


class Members(NamedTuple):
    starts: NDArray[np.uint64]
    tags: NDArray[np.int64]
    shared: NDArray[np.int64]  # for each chunk, a mask of the groups that have a shared member


class Index(NamedTuple):
    postings: Postings
    head: Head
    members: Members
    column_weights: NDArray[np.float32]
    twin_scores: NDArray[np.float32]


def make_index(groups: Groups, vectors: Vectors, shared: NDArray[np.bool_]) -> Index:
    postings, squares = pack(vectors)
    padded = -(-len(squares) // (CHUNK * LANES)) * CHUNK * LANES
    head = _head(vectors, squares * vectors.column_weights, padded)
    return Index(postings, head, _members(groups, shared, padded), vectors.column_weights, vectors.twin_scores)


def _head(vectors: Vectors, masses: NDArray[np.float32], padded: int) -> Head:
    count = len(masses)
    widths = np.concatenate([np.diff(strip.indptr) for strip in vectors.rows])
    commonest = np.argsort(-widths, kind="stable")
    columns = commonest[np.cumsum(masses[commonest]) <= HEAD_SHARE * count]

    chosen = np.zeros(count, np.bool_)
    chosen[columns] = True
    choices = np.split(chosen, np.cumsum([strip.shape[0] for strip in vectors.rows])[:-1])
    by_column = sp.vstack([strip[choice] for strip, choice in zip(vectors.rows, choices, strict=True)], format="csr")
    rows = by_column[np.argsort(np.argsort(columns))].T.tocsr()
    rows.data /= np.repeat(vectors.lengths, np.diff(rows.indptr))

    lengths = aligned_zeros(padded)
    lengths[:count] = np.sqrt(rows.power(2) @ vectors.column_weights[columns]) * ROUNDING_MARGIN
    chunk_lengths = lengths.reshape(-1, CHUNK).max(axis=1)
    return Head(
        rows.indptr.astype(np.uint64), columns.astype(np.uint32)[rows.indices], rows.data, lengths, chunk_lengths
    )


def _members(groups: Groups, shared: NDArray[np.bool_], padded: int) -> Members:
    any_shared = np.logical_or.reduceat(shared[groups.members], groups.starts[:-1])
    masks = np.packbits(np.pad(any_shared, (0, padded - len(any_shared))), bitorder="little").view("<i8")
    return Members(groups.starts.astype(np.uint64), tag_keywords(groups.members, shared), masks)
