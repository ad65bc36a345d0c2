"""From a text to the numbers filed under it. Only its hash is kept, so callers check what they find."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from keykin.suggest.types import Arrays, Ids


def pack_postings(name: str, filed: Iterable[tuple[str, int]]) -> Arrays:
    pairs = np.fromiter((crc32(text.encode()) << 32 | number for text, number in filed), np.uint64)
    pairs.sort()
    return {f"{name}.hashes": (pairs >> 32).astype(np.uint32), f"{name}.numbers": pairs.astype(np.int32)}


class Postings:
    def __init__(self, arrays: Arrays, name: str) -> None:
        self._hashes = arrays[f"{name}.hashes"].data
        self._numbers: Ids = arrays[f"{name}.numbers"]

    def span(self, text: str) -> range:
        wanted = crc32(text.encode(errors="replace"))
        start = bisect_left(self._hashes, wanted)
        return range(start, bisect_right(self._hashes, wanted, start))

    def numbers(self, spans: Iterable[range]) -> Ids:
        return np.concatenate([self._numbers[:0], *(self._numbers[span.start : span.stop] for span in spans if span)])
