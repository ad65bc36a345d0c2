"""Everything that the search reads, with the unit vectors packed by column."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.graph.compiled import (
    WIDTH,
    aligned_zeros,
    at_least,
    count_bits,
    entry,
    helper,
    load,
    lowest_bit,
    spread,
    store,
)
from keykin.suggest.graph.vectors import Groups, Vectors

CROWDED = 4  # entries among 16 from which a run is faster
TINY = 2.0**-100  # stands for "above zero", and is exact as a float32

HEAD_SHARE = 0.015  # of the vectors' squared length
ROUNDING_MARGIN = 1.001
CHUNK = 4 * WIDTH  # groups that are ruled out together; one bit each in a 64-bit mask
LAST_ID = 2**31 - 1
Keys = NDArray[np.int64]


class Postings(NamedTuple):
    single_starts: NDArray[np.uint64]
    single_groups: NDArray[np.uint32]
    single_values: NDArray[np.float32]
    run_starts: NDArray[np.uint64]
    run_groups: NDArray[np.uint32]  # the first of each run
    run_values: NDArray[np.float32]
    lengths: NDArray[np.float32]


def pack(vectors: Vectors) -> tuple[Postings, NDArray[np.float32]]:
    """The postings, and each column's sum of squares."""
    count, entries = len(vectors.lengths), sum(strip.nnz for strip in vectors.rows)
    single_starts, run_starts = np.zeros((2, count + 1), np.uint64)
    # There is room for the worst case; pages that are never written take no memory.
    singles = np.empty(entries, np.uint32), np.empty(entries, np.float32)
    runs = np.empty(entries // CROWDED, np.uint32), aligned_zeros(entries // CROWDED * WIDTH)
    postings = Postings(single_starts, *singles, run_starts, *runs, vectors.lengths)
    squares, dense = np.zeros(count, np.float32), aligned_zeros(count + WIDTH)
    touched = np.zeros(count // WIDTH // 64 + 1, np.int64)
    first = 0
    for strip in vectors.rows:
        starts, groups = strip.indptr.astype(np.uint64), strip.indices.astype(np.int32, copy=False).view(np.uint32)
        _pack_strip(postings, first, starts, groups, strip.data, squares, dense, touched)
        first += strip.shape[0]
    return postings._replace(
        single_groups=postings.single_groups[: single_starts[-1]],
        single_values=postings.single_values[: single_starts[-1]],
        run_groups=postings.run_groups[: run_starts[-1]],
        run_values=postings.run_values[: run_starts[-1] * WIDTH],
    ), squares


@entry
def _pack_strip(
    postings: Postings,
    first: int,
    starts: NDArray[np.uint64],
    groups: NDArray[np.uint32],
    values: NDArray[np.float32],
    squares: NDArray[np.float32],
    dense: NDArray[np.float32],
    touched: NDArray[np.int64],
) -> None:
    singles, runs = np.int64(postings.single_starts[first]), np.int64(postings.run_starts[first])
    for row in range(len(starts) - 1):
        total = 0.0
        for at in range(starts[row], starts[row + 1]):
            group = groups[at]
            value = dense[group] = values[at] / postings.lengths[group]
            total += value * value
            touched[group // WIDTH // 64] |= 1 << (group // WIDTH % 64)
        squares[first + row] = total

        for word in range(len(touched)):
            stretches, touched[word] = touched[word], 0
            while stretches:
                start = (word * 64 + lowest_bit(stretches)) * WIDTH
                stretches &= stretches - 1
                run = load(dense, start)
                filled = at_least(run * run, spread(TINY))
                if count_bits(filled) >= CROWDED:
                    postings.run_groups[runs] = start
                    store(postings.run_values, runs * WIDTH, run)
                    runs += 1
                    filled = 0
                while filled:
                    member = start + lowest_bit(filled)
                    filled &= filled - 1
                    postings.single_groups[singles] = member
                    postings.single_values[singles] = dense[member]
                    singles += 1
                store(dense, start, spread(0.0))
        postings.single_starts[first + row + 1] = singles
        postings.run_starts[first + row + 1] = runs


@helper
def add_column(postings: Postings, column: int, weight: float, sums: NDArray[np.float32]) -> None:
    for at in range(postings.single_starts[column], postings.single_starts[column + 1]):
        sums[postings.single_groups[at]] += weight * postings.single_values[at]
    for at in range(postings.run_starts[column], postings.run_starts[column + 1]):
        start = postings.run_groups[at]
        store(sums, start, load(sums, start) + spread(weight) * load(postings.run_values, np.int64(at) * WIDTH))


@helper
def read_row(postings: Postings, group: int, columns: NDArray[np.uint32], values: NDArray[np.float32]) -> int:
    """Write out a group's unit vector and return its size. By symmetry it is the group's column, scaled anew."""
    size = 0
    for at in range(postings.single_starts[group], postings.single_starts[group + 1]):
        columns[size], values[size] = postings.single_groups[at], postings.single_values[at]
        size += 1
    for run in range(np.int64(postings.run_starts[group]), np.int64(postings.run_starts[group + 1])):
        for lane in range(WIDTH):
            columns[size], values[size] = postings.run_groups[run] + lane, postings.run_values[run * WIDTH + lane]
            size += values[size] != 0
    for place in range(size):
        values[place] *= postings.lengths[columns[place]] / postings.lengths[group]
    return size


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
    padded = -(-len(squares) // (CHUNK * WIDTH)) * CHUNK * WIDTH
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


def tag_keywords(keywords: NDArray[np.int32], shared: NDArray[np.bool_]) -> Keys:
    """The lower half of each keyword's key."""
    return (LAST_ID - keywords.astype(np.int64)) << 1 | shared[keywords]
