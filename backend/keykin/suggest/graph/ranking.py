"""Choosing and ordering the nearest keywords.

A candidate is one 64-bit key: the bits of its positive score, then its id counted downwards, then whether it is
shared. A larger key is a better neighbour, and no two are equal, so counting can take the place of sorting.
"""

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.graph.compiled import helper
from keykin.suggest.graph.options import NEAREST

WANTED = NEAREST + 1  # a keyword is among its own candidates
ALL, SHARED = np.int64(0), np.int64(1)
LAST_ID = 2**31 - 1
PADDING = 16  # counting over whole vectors of keys is faster

Keys = NDArray[np.int64]


def tag_keywords(keywords: NDArray[np.int32], shared: NDArray[np.bool_]) -> Keys:
    """The lower half of each keyword's key."""
    return (LAST_ID - keywords.astype(np.int64)) << 1 | shared[keywords]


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
