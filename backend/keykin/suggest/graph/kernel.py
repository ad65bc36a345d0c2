"""The exact search for each group's nearest keywords.

The query's columns are added to an array of sums, except for some of the head's. By Cauchy-Schwarz, what those would
add to a candidate is at most the product of two lengths. Candidates are then scored in falling order of that bound,
until no other can enter the nearest.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.graph.compiled import (
    WIDTH,
    aligned_zeros,
    at_least,
    entry,
    helper,
    largest,
    load,
    lowest_bit,
    spread,
    store,
)
from keykin.suggest.graph.index import CHUNK, LAST_ID, TINY, Index, Keys, add_column, read_row
from keykin.suggest.graph.jensen_shannon import similarity, spread_out
from keykin.suggest.graph.options import NEAREST

SKIPPED_SHARE = 0.04  # of the query's squared length, at most
FIRST_STEP = 0.8  # the floor falls by this factor, and then ever faster
LAST_FLOOR = 0.005  # below it, every positive score is taken

Roots = NDArray[np.float32] | None  # the query as a dense vector for Jensen-Shannon; None compiles that code away

WANTED = NEAREST + 1  # a keyword is among its own candidates
ALL, SHARED = np.int64(0), np.int64(1)
PADDING = 16  # counting over whole vectors of keys is faster


class Query(NamedTuple):
    group: int
    skipped_length: np.float32


class Rows(NamedTuple):
    """The neighbours of consecutive members."""

    starts: NDArray[np.int64]
    ids: NDArray[np.int32]
    scores: NDArray[np.float32]


class Scratch(NamedTuple):
    sums: NDArray[np.float32]
    skipped: NDArray[np.float32]  # the query's weight in each column that was not added
    chunk_bounds: NDArray[np.float32]
    unscored: NDArray[np.int64]  # a mask for each chunk
    candidates: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    values: NDArray[np.float32]
    keys: NDArray[np.int64]
    ranked: NDArray[np.int64]


def search_block(index: Index, block: range, jensen_shannon: bool) -> Rows:
    """The rows of all members of these groups. Threads and Dask workers both run this."""
    padded, chunks = len(index.head.lengths), len(index.head.chunk_lengths)
    scratch = Scratch(
        sums=aligned_zeros(padded),
        skipped=np.zeros(padded, np.float32),
        chunk_bounds=aligned_zeros(chunks),
        unscored=np.empty(chunks, np.int64),
        candidates=np.empty(padded, np.uint32),
        columns=np.empty(padded + 1, np.uint32),
        values=np.empty(padded + 1, np.float32),
        keys=np.empty(len(index.members.tags) + PADDING, np.int64),
        ranked=np.empty(2 * WANTED, np.int64),
    )
    members = int(index.members.starts[block.stop] - index.members.starts[block.start])
    room = members * 2 * NEAREST + 1
    rows = Rows(np.zeros(members + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
    roots = np.zeros(padded, np.float32) if jensen_shannon else None
    _search(index, block.start, block.stop, scratch, roots, rows)
    return Rows(rows.starts, rows.ids[: rows.starts[-1]], rows.scores[: rows.starts[-1]])


@entry
def _search(index: Index, first: int, stop: int, scratch: Scratch, roots: Roots, rows: Rows) -> None:
    written, guess = 0, 0.25
    for group in range(first, stop):
        query = Query(group, _accumulate(index, group, scratch))
        if roots is not None:
            spread_out(index, group, scratch.columns, scratch.values, roots)
        _bound_chunks(index, query.skipped_length, scratch)

        floor, size = _descend(index, query, ALL, guess, np.int64(0), scratch, roots)
        cut = cutoff(scratch.keys, size, key_of(floor), ALL)
        floor, size = _descend(index, query, SHARED, floor, size, scratch, roots)
        kept = rank(scratch.keys, size, cut, cutoff(scratch.keys, size, key_of(floor), SHARED), scratch.ranked)
        guess = min(max(score_of(cut) * 1.1, 0.1), 0.5)  # the next group is much like this one

        for member in range(index.members.starts[group], index.members.starts[group + 1]):
            tag, end = index.members.tags[member], rows.starts[written]
            written += 1
            rows.starts[written] = write_row(scratch.ranked, kept, tag, rows.ids, rows.scores, end)
        for start in range(0, len(scratch.sums), WIDTH):
            store(scratch.sums, start, spread(0.0))
        for at in range(index.head.starts[group], index.head.starts[group + 1]):
            scratch.skipped[index.head.columns[at]] = 0


@helper
def _accumulate(index: Index, group: int, scratch: Scratch) -> np.float32:
    """Fill in `sums` and `skipped`, and return the length of the skipped part."""
    skipped_square = 0.0
    for at in range(index.head.starts[group], index.head.starts[group + 1]):
        column, value = index.head.columns[at], index.head.values[at]
        weight = value * index.column_weights[column]
        if skipped_square + weight * value <= SKIPPED_SHARE:
            skipped_square += weight * value
            scratch.skipped[column] = weight
    for place in range(read_row(index.postings, group, scratch.columns, scratch.values)):
        column = scratch.columns[place]
        if scratch.skipped[column] == 0:
            add_column(index.postings, column, scratch.values[place] * index.column_weights[column], scratch.sums)
    return np.float32(math.sqrt(skipped_square))


@helper
def _bound_chunks(index: Index, skipped_length: np.float32, scratch: Scratch) -> None:
    for chunk in range(len(scratch.unscored)):
        best = load(scratch.sums, chunk * CHUNK)
        for offset in range(WIDTH, CHUNK, WIDTH):
            best = max(best, load(scratch.sums, chunk * CHUNK + offset))
        scratch.chunk_bounds[chunk] = largest(best) + skipped_length * index.head.chunk_lengths[chunk]
        scratch.unscored[chunk] = -1


@helper
def _descend(
    index: Index, query: Query, kind: np.int64, floor: float, size: np.int64, scratch: Scratch, roots: Roots
) -> tuple[float, np.int64]:
    """Add to `keys` under a falling floor until enough of this kind reach it. Return the floor and their number."""
    keys, step = scratch.keys, FIRST_STEP
    while True:
        for place in range(_collect(index, query.skipped_length, floor, kind, scratch)):
            other = scratch.candidates[place]
            if roots is None:
                score = index.twin_scores[other] if other == query.group else _cosine(index, other, scratch)
            else:
                score = similarity(index, query.group, other, scratch.columns, scratch.values, roots)
            if score >= TINY:
                for member in range(index.members.starts[other], index.members.starts[other + 1]):
                    keys[size] = key_of(min(float(score), 1.0)) | index.members.tags[member]
                    size += 1
        if floor == TINY or count_from(keys, size, key_of(floor), kind) >= WANTED:
            return floor, size
        # The keys in hand may show that a smaller step is enough.
        floor = score_of(cutoff(keys, size, key_of(floor * step if floor > LAST_FLOOR else TINY), kind))
        step *= 0.9


@helper
def _collect(index: Index, skipped_length: np.float32, floor: float, kind: np.int64, scratch: Scratch) -> int:
    """List the groups of this kind whose bound reaches the floor, unless they were listed before."""
    count = 0
    for first_chunk in range(0, len(scratch.unscored), WIDTH):
        promising = at_least(load(scratch.chunk_bounds, first_chunk), spread(floor))
        while promising:
            chunk = first_chunk + lowest_bit(promising)
            promising &= promising - 1
            wanted = scratch.unscored[chunk] & (index.members.shared[chunk] if kind == SHARED else -1)
            if not wanted:
                continue
            found = 0
            for offset in range(0, CHUNK, WIDTH):
                start = chunk * CHUNK + offset
                bounds = load(scratch.sums, start) + spread(skipped_length) * load(index.head.lengths, start)
                found |= at_least(bounds, spread(floor)) << offset
            found &= wanted
            scratch.unscored[chunk] ^= found
            while found:
                scratch.candidates[count] = chunk * CHUNK + lowest_bit(found)
                found &= found - 1
                count += 1
    return count


@helper
def _cosine(index: Index, other: int, scratch: Scratch) -> np.float32:
    skipped = np.float32(0)
    for at in range(index.head.starts[other], index.head.starts[other + 1]):
        skipped += scratch.skipped[index.head.columns[at]] * index.head.values[at]
    return np.float32(scratch.sums[other] + skipped)


@helper
def key_of(score: float) -> np.int64:
    return np.int64(np.float32(score).view(np.int32)) << 32


@helper
def score_of(key: np.int64) -> float:
    return np.float64(np.int32(key >> 32).view(np.float32))


@helper
def count_from(keys: Keys, size: int | np.int64, lowest: np.int64, kind: np.int64) -> int:
    count = 0
    for at in range(size):
        count += (keys[at] >= lowest) & (keys[at] & kind == kind)
    return count


@helper
def cutoff(keys: Keys, size: np.int64, low: np.int64, kind: np.int64) -> np.int64:
    """A key that exactly WANTED keys of this kind reach, or `low` if no more than that reach it."""
    count, high = count_from(keys, size, low, kind), key_of(2.0)
    while count > WANTED:
        middle = low + (high - low) // 2
        reaching = count_from(keys, size, middle, kind)
        if reaching >= WANTED:
            low, count = middle, reaching
        else:
            high = middle
    return low


@helper
def rank(keys: Keys, size: np.int64, cut: np.int64, shared_cut: np.int64, ranked: Keys) -> int:
    """Put the keys that make either cut into `ranked`, best first, and return their number."""
    kept = 0
    for at in range(size):
        key = keys[kept] = keys[at]
        kept += (key >= cut) | (key & SHARED & (key >= shared_cut))
    for at in range(PADDING):
        keys[kept + at] = 0
    for at in range(kept):
        ranked[count_from(keys, (kept + PADDING - 1) & -PADDING, keys[at], ALL) - 1] = keys[at]
    return kept


@helper
def write_row(
    ranked: Keys, size: int, own_tag: int, ids: NDArray[np.int32], scores: NDArray[np.float32], end: int
) -> int:
    """Append one keyword's neighbours at `end`, and return the new end."""
    seen = seen_shared = 0
    for at in range(size):
        tag = ranked[at] & 0xFFFFFFFF
        if tag != own_tag:
            ids[end], scores[end] = LAST_ID - (tag >> 1), score_of(ranked[at])
            end += (seen < NEAREST) | (tag & SHARED & (seen_shared < NEAREST))
            seen += 1
            seen_shared += tag & SHARED
    return end
