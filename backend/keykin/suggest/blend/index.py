"""The method's arrays as a round reads them."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.compiled import Floats, Scratch, float_fields
from keykin.suggest.blend.words import FUNCTION_WORDS, trigrams, word_key
from keykin.suggest.model import MISSING
from keykin.suggest.types import Arrays, Ids

PREFIX = "blend."
# Words that the model lacks are numbered after its own for the length of a round.
MAX_NEW_WORDS = 1024

GIST_STATISTICS = float_fields(
    "advertisers",
    "uses",
    "share_of_ads",
    "uses_in_text",
    # Of the ads whose text has the phrase, the share that bid on it; and the other way round.
    "bid_if_in_text",
    "in_text_if_bid",
)
WORD_STATISTICS = float_fields(
    "rarity",
    "uses",
    "bid_if_in_text",
    # The share of longer keywords with the word that it opens or closes, and of all that it is the whole of.
    "opens",
    "closes",
    "alone",
)


class Rows(NamedTuple):
    """Row r is ids[starts[r] : starts[r + 1]]."""

    starts: NDArray[np.int64]
    ids: Ids

    def lengths(self, rows: NDArray[np.integer]) -> NDArray[np.int64]:
        return self.starts.take(rows + 1) - self.starts.take(rows)

    def entries(self, rows: NDArray[np.integer]) -> Ids:
        """The given rows, one after another."""
        lengths = self.lengths(rows)
        shifts = self.starts[rows] + lengths - lengths.cumsum()
        entries: Ids = self.ids[np.arange(lengths.sum()) + shifts.repeat(lengths)]
        return entries


class WeightedRows(NamedTuple):
    starts: NDArray[np.int64]
    ids: Ids
    weights: Floats


class Word(NamedTuple):
    id: int
    key: int
    trigrams: int
    is_function_word: bool


class Index:
    """An "ad" here is a part of one, and a term is a word, or a gist numbered after the words."""

    def __init__(self, arrays: Arrays) -> None:
        def rows(name: str) -> Rows:
            return Rows(arrays[f"{name}.starts"], arrays[f"{name}.ids"])

        def weighted_rows(name: str) -> WeightedRows:
            return WeightedRows(*rows(name), arrays[f"{name}.weights"])

        self.arrays = arrays
        self.word_keys, self.gist_keys = arrays["word_keys"], arrays["gist_keys"]
        self.word_count = len(self.word_keys)
        self.word_trigrams = arrays["word_trigrams"]
        self.keyword_gist = arrays["keyword_gist"]
        # Each gist's keywords, the most used first.
        self.forms = rows("forms")
        self.gist_words = rows("gist_words")
        self.containing = rows("containing")
        self.owner = arrays["owner"]
        self.ad_gists = rows("ad_gists")
        self.term_rarity = arrays["term_rarity"]
        # Each term's ads in their own order, which is their owners'; and the ones that it matters most in, best first.
        self.all_ads = weighted_rows("all_ads")
        self.strongest_ads = weighted_rows("strongest_ads")
        self.associations = weighted_rows("associations")
        self.gist_statistics, self.word_statistics = arrays["gist_statistics"], arrays["word_statistics"]
        self.scratch = Scratch(max(len(self.owner), len(self.gist_keys), self.word_count + MAX_NEW_WORDS))
        self._word_keys, gist_keys = self.word_keys.data, self.gist_keys.data
        # An ad's words and keywords come again in each round of its session.
        self.word = lru_cache(maxsize=1 << 15)(partial(_word, self._word_keys))
        self.gist = lru_cache(maxsize=1 << 15)(partial(_find, gist_keys))

    def word_id(self, text: str) -> int:
        return _find(self._word_keys, word_key(text))


def _word(keys: Sequence[int], text: str) -> Word:
    return Word(_find(keys, word_key(text)), word_key(text), trigrams(text), text in FUNCTION_WORDS)


def _find(keys: Sequence[int], key: int) -> int:
    place = bisect_left(keys, key)
    return place if place < len(keys) and keys[place] == key else MISSING
