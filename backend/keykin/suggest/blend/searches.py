"""Imported search queries that contain one of the ad's keywords."""

from bisect import bisect_left
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from keykin.suggest.blend.compiled import Keys
from keykin.suggest.blend.index import Index
from keykin.suggest.blend.words import FUNCTION_WORDS, words_of
from keykin.suggest.model import MISSING, Strings
from keykin.suggest.privacy import Viewer
from keykin.suggest.types import Arrays

if TYPE_CHECKING:
    from keykin.suggest.blend.vocabulary import Matrix
    from keykin.suggest.corpus import Corpus

# For one keyword in one log: how many queries with its rarest word are looked at.
MAX_READ = 5000


class Search(NamedTuple):
    text: str
    searches: int


def pack_searches(corpus: "Corpus", query_words: "Matrix", word_keys: Keys) -> Arrays:
    """Each word's queries in each log, the most searched first. Log 0 is the public one; an advertiser's follow."""
    own, public = corpus.own_searches.tocoo(), np.flatnonzero(corpus.public_searches)
    queries: Keys = np.concatenate((public, own.col), dtype=np.int64)
    logs: Keys = np.concatenate((np.zeros_like(public), own.row + 1), dtype=np.int64)
    counts = np.concatenate((corpus.public_searches[public], own.data))
    entry, word = query_words[queries].nonzero()
    keys = logs[entry] << 32 | word
    order = np.lexsort((-counts[entry], keys))
    # A bit for each of a query's words, so that most of those which lack one are passed over unread.
    masks = np.zeros(len(queries), np.int64)
    np.bitwise_or.at(masks, entry, 1 << word_keys[word] % 63)
    entry = entry[order]
    return {
        "searches.keys": keys[order],
        "searches.ids": queries[entry].astype(np.int32),
        "searches.masks": masks[entry],
    }


class Searches:
    def __init__(self, index: Index, queries: Strings) -> None:
        self._index, self._queries = index, queries
        self.is_empty = not len(queries)
        self._keys = index.arrays["searches.keys"].data
        self._ids, self._masks = index.arrays["searches.ids"], index.arrays["searches.masks"]

    def count(self, text: str, viewer: Viewer) -> int | None:
        query = self._queries.find(text)
        return None if query == MISSING else int(viewer.searches[query]) or None

    def has_word(self, word: int, viewer: Viewer) -> bool:
        """Whether a query that the viewer may see has the word. If any does, the most searched one does."""
        spans = (self._span(log, word) for log in _logs(viewer))
        return any(span and viewer.searches[self._ids[span.start]] for span in spans)

    def containing(self, keyword: str, viewer: Viewer, most: int) -> Iterator[Search]:
        """The most searched visible queries that have all the keyword's words, function words aside."""
        words = [self._index.word(text) for text in words_of(keyword).texts if text not in FUNCTION_WORDS]
        if not words or any(word.id == MISSING for word in words):
            return
        keys: Set[int] = {word.key for word in words}
        mask = sum({1 << key % 63 for key in keys})
        for log in _logs(viewer):
            span = min((self._span(log, word.id) for word in words), key=len)[:MAX_READ]
            if span:
                ids = self._ids[span.start : span.stop][self._masks[span.start : span.stop] & mask == mask][:most]
                for query, count in zip(ids.tolist(), viewer.searches.take(ids).tolist(), strict=True):
                    if count and keys <= words_of(text := self._queries[query]).keys:
                        yield Search(text, count)

    def _span(self, log: int, word: int) -> range:
        start = bisect_left(self._keys, log << 32 | word)
        return range(start, bisect_left(self._keys, (log << 32 | word) + 1, start))


def _logs(viewer: Viewer) -> tuple[int, ...]:
    return (0,) if viewer.advertiser == MISSING else (viewer.advertiser + 1, 0)
