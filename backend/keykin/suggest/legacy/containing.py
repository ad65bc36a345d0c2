"""Which keywords or queries contain a seed: as whole words, in order, with a hyphen read as a space."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.model import Strings
from keykin.suggest.types import Arrays, Ids

# A longer seed is looked up by its rarest run of this many words.
INDEXED_WORDS = 3
_MAX_POPULARITY = 2**31 - 1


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


def pack_phrases(name: str, texts: Sequence[str]) -> Arrays:
    filed = ((part, number) for number, text in enumerate(texts) for part in _parts(text, INDEXED_WORDS))
    return pack_postings(name, filed)


class Seeds:
    """The typed keywords, prepared once for both searches."""

    def __init__(self, keywords: list[str]) -> None:
        self.by_words = {" ".join(_words(keyword)): keyword for keyword in keywords}
        self.most_words = max((phrase.count(" ") + 1 for phrase in self.by_words), default=0)

    def longest_in(self, text: str) -> str | None:
        return next((self.by_words[part] for part in _parts(text, self.most_words) if part in self.by_words), None)


class Phrases:
    def __init__(self, arrays: Arrays, name: str, texts: Strings) -> None:
        self._postings = Postings(arrays, name)
        self._texts = texts

    def containing(
        self, seeds: Seeds, visible: NDArray[Any], popularity: NDArray[Any]
    ) -> Iterator[tuple[str, str, int]]:
        """Each visible text that contains a seed, with that seed and its popularity, most popular first."""
        if not len(self._texts):
            return
        ids = self._postings.numbers({self._span(phrase) for phrase in seeds.by_words})
        ids = ids[visible.take(ids) != 0]
        previous = -1
        for number in _by_falling(popularity.take(ids), ids):
            if number != previous and (seed := seeds.longest_in(text := self._texts[number])):
                yield text, seed, int(popularity[number])
            previous = number

    def _span(self, phrase: str) -> range:
        if phrase.count(" ") < INDEXED_WORDS:
            return self._postings.span(phrase)
        return min(map(self._postings.span, _runs(phrase.split(), INDEXED_WORDS)), key=len)


def _by_falling(popularity: NDArray[Any], ids: Ids) -> "memoryview[int]":
    """Sorting both as one number is several times as fast as an argsort."""
    both: NDArray[np.int64] = ids - (np.minimum(popularity, _MAX_POPULARITY, dtype=np.int64) << 32)
    both.sort()
    return both.astype(np.int32).data


def _words(text: str) -> list[str]:
    return text.replace("-", " ").split()


def _runs(words: list[str], length: int) -> list[str]:
    return [" ".join(words[start : start + length]) for start in range(len(words) - length + 1)]


def _parts(text: str, most_words: int) -> list[str]:
    """The runs of words that are shorter than the text, longest first."""
    words = _words(text)
    return [run for length in range(min(most_words, len(words) - 1), 0, -1) for run in _runs(words, length)]
