"""A list of distinct strings with look-up by text, as arrays that workers can share without building a dict."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from keykin.suggest.types import Arrays

MISSING = -1


def pack_strings(name: str, strings: Sequence[str]) -> Arrays:
    encoded = [text.encode() for text in strings]
    buckets = np.fromiter(map(crc32, encoded), np.int64, len(encoded)) % (len(encoded) + 1)
    return {
        f"{name}.text": np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}.starts": np.cumsum([0, *map(len, encoded)]),
        f"{name}.bucket_starts": np.r_[0, np.bincount(buckets, minlength=len(encoded) + 1).cumsum()],
        f"{name}.bucket_ids": np.argsort(buckets, kind="stable").astype(np.int32),
    }


class Strings:
    def __init__(self, arrays: Arrays, name: str) -> None:
        # A memoryview reads one item several times as fast as an array does.
        self._text = arrays[f"{name}.text"].data
        self._starts = arrays[f"{name}.starts"].data
        self._bucket_starts = arrays[f"{name}.bucket_starts"].data
        self._bucket_ids = arrays[f"{name}.bucket_ids"].data

    def __len__(self) -> int:
        return len(self._bucket_ids)

    def __getitem__(self, index: int) -> str:
        return str(self._text[self._starts[index] : self._starts[index + 1]], "utf-8")

    def find(self, text: str) -> int:
        """The string's index, or MISSING."""
        encoded = text.encode(errors="replace")
        bucket = crc32(encoded) % len(self._starts)
        for index in self._bucket_ids[self._bucket_starts[bucket] : self._bucket_starts[bucket + 1]]:
            if self._text[self._starts[index] : self._starts[index + 1]] == encoded:
                return index
        return MISSING
