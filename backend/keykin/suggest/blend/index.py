"""The method's arrays, and one advertiser's view of them. A round reads the market through a view alone."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.model import MISSING, Strings
from keykin.suggest.privacy import Viewer
from keykin.suggest.types import Arrays, Floats, Ids
from keykin.text.phrases import Gist
from keykin.text.places import find_places
from keykin.text.words import language_of, word_classes, zipf

GIST_STATISTICS = (
    "advertisers",
    "uses",
    "share_of_ads",
    "uses_in_text",
    # Of the ads whose text has the phrase, the share that bid on it; and the other way round.
    "bid_if_in_text",
    "in_text_if_bid",
)
# The last three are the share of longer keywords with the word that it opens or closes, and of all that it is.
WORD_STATISTICS = ("rarity", "word_uses", "bid_if_in_text", "opens", "closes", "alone")

# Others' ads are evidence only for what is SHARED: that they use one's OWN keyword too is their secret.
HIDDEN, OWN, SHARED = range(3)


class Rows(NamedTuple):
    """Row r is ids[starts[r] : starts[r + 1]], and likewise its weights, if it has any."""

    starts: NDArray[np.int64]
    ids: Ids
    weights: Floats

    def row(self, row: int) -> Ids:
        return self.ids[self.starts[row] : self.starts[row + 1]]

    def spread(self, rows: NDArray[np.integer], most: int | None = None) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where the entries of these rows are, one row after another, and how many each row gave."""
        firsts = self.starts.take(rows)
        lengths = self.starts.take(rows + 1) - firsts
        return ranges(firsts, lengths if most is None else np.minimum(lengths, most))


def ranges(firsts: NDArray[np.int64], lengths: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    shifts = (firsts + lengths - lengths.cumsum()).repeat(lengths)
    return shifts + np.arange(len(shifts)), lengths


def word_codes(words: NDArray[np.integer]) -> NDArray[np.int64]:
    """Scattered numbers, small enough that a gist's sum of them fits in 63 bits."""
    mixed = (words.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    codes: NDArray[np.int64] = ((mixed ^ mixed >> np.uint64(32)) >> np.uint64(8)).astype(np.int64)
    return codes


class Index:
    """A part is an ad, or a piece of a long one. A term is a word, or a gist numbered after the words."""

    def __init__(self, arrays: Arrays, keyword: Callable[[int], str]) -> None:
        def rows(name: str) -> Rows:
            return Rows(arrays[f"{name}.starts"], arrays[f"{name}.ids"], arrays.get(f"{name}.weights", np.empty(0)))

        self.keyword, self.words = keyword, Strings(arrays, "words")
        self.gist_codes, self.gist_by_code = arrays["gist_codes"], arrays["gist_by_code"]
        self.keyword_gist, self.has_place = arrays["keyword_gist"], arrays["has_place"]
        # Each gist's keywords, the most used first.
        self.forms, self.gist_words, self.containing = rows("forms"), rows("gist_words"), rows("containing")
        # Each part's advertiser, and the ad that it is from.
        self.owner, self.source = arrays["owner"], arrays["source"]
        self.part_gists, self.ad_keywords, self.own_words = rows("part_gists"), rows("ad_keywords"), rows("own_words")
        # Each term's parts in their own order, which is their owners'; and those that it matters most in, best first.
        self.all_parts, self.strongest_parts = rows("all_parts"), rows("strongest_parts")
        self.term_rarity, self.associations = arrays["term_rarity"], rows("associations")
        self.word_advertisers = arrays["word_advertisers"]
        self.gist_statistics, self.word_statistics = arrays["gist_statistics"], arrays["word_statistics"]

    def having(self, word: int, parts: Ids) -> NDArray[np.bool_]:
        """Which of these parts have the word."""
        holders = self.all_parts.row(word)
        found: NDArray[np.bool_] = (
            holders.take(holders.searchsorted(parts), mode="clip") == parts if len(holders) else parts < 0
        )
        return found

    @cached_property
    def names(self) -> NDArray[np.bool_]:
        """The words that may be one advertiser's brand or town."""
        found = np.zeros(len(self.words), bool)
        for word in np.flatnonzero(self.word_advertisers == 1).tolist():
            found[word] = _is_a_name(self.words[word])
        return found


class View:
    """The privacy rule, restated for gists and words. What it hides is looked up as if nobody had ever used it."""

    def __init__(self, index: Index, viewer: Viewer) -> None:
        self.index, self.viewer = index, viewer
        self.own_parts = range(
            *index.owner.searchsorted(np.array([viewer.advertiser, viewer.advertiser + 1], np.int32))
        )
        own_words = index.own_words.row(viewer.advertiser) if self.own_parts else np.empty(0, np.int32)
        others = index.word_advertisers.copy()
        others[own_words] -= viewer.is_named
        # Even where everything is shared, a name that one advertiser uses stays theirs.
        is_shared = others >= viewer.min_advertisers
        if viewer.min_advertisers == 1:
            is_shared &= ~index.names
        # A last entry, which MISSING picks, is hidden.
        self.words = np.append(is_shared * np.uint8(SHARED), np.uint8(HIDDEN))
        self.gists = np.zeros(len(index.gist_codes) + 1, np.uint8)
        self.gists[index.keyword_gist[viewer.advertiser_counts > 0]] = SHARED
        if viewer.min_advertisers == 1:
            holders = np.arange(len(index.gist_codes)).repeat(np.diff(index.gist_words.starts))
            self.gists[holders[index.names[index.gist_words.ids]]] = HIDDEN
        # The only account is its own market.
        level = SHARED if len(self.own_parts) == len(index.owner) else OWN
        for levels, own in (self.words, own_words), (self.gists, index.keyword_gist[viewer.own]):
            levels[own] = np.maximum(levels[own], level)
        self.own_gists = np.zeros(len(self.gists), bool)
        self.own_gists[index.keyword_gist[viewer.own]] = True
        self.word = lru_cache(1 << 13)(self._word)

    def _word(self, key: str) -> int:
        word = self.index.words.find(key)
        return word if self.words[word] else MISSING

    def find_gists(self, gists: Iterable[Gist]) -> Ids:
        """The number of each, or MISSING."""
        words = [list(map(self.word, gist)) for gist in gists]
        known = [row for row, found in enumerate(words) if found and MISSING not in found]
        numbers = np.full(len(words), MISSING, np.int32)
        if known:
            codes = word_codes(np.array([word for row in known for word in words[row]]))
            codes = np.add.reduceat(codes, np.cumsum([0, *(len(words[row]) for row in known[:-1])]))
            places = np.minimum(self.index.gist_codes.searchsorted(codes), len(self.index.gist_codes) - 1)
            found = self.index.gist_by_code[places]
            numbers[known] = np.where(
                (self.index.gist_codes[places] == codes) & (self.gists[found] > 0), found, MISSING
            )
        return numbers

    def forms(self, gists: Ids) -> Ids:
        """For each visible gist, the most used of its keywords that the viewer may see."""
        entries, lengths = self.index.forms.spread(gists)
        keywords = self.index.forms.ids[entries]
        seen = np.flatnonzero(self.viewer.sees[keywords])
        found: Ids = keywords[seen[seen.searchsorted(lengths.cumsum() - lengths)]]
        return found

    def keywords_of(self, part: int) -> Ids:
        """What the viewer may know of a part's whole ad."""
        keywords: Ids = self.index.ad_keywords.row(self.index.source[part])
        if part in self.own_parts:
            return keywords
        is_shared = (self.viewer.advertiser_counts[keywords] > 0) & (self.gists[self.index.keyword_gist[keywords]] > 0)
        shared: Ids = keywords[is_shared]
        return shared


def _is_a_name(word: str) -> bool:
    if word_classes(word):
        return False
    language = language_of([word])
    return language == "en" or zipf(word, language) < 3.3 or any(find_places([word], language))


def distinct(numbers: Ids) -> tuple[Ids, NDArray[np.int64]]:
    """As `np.unique` with its inverse, at a third of the cost: sorting a number with its position needs no argsort."""
    packed = numbers.astype(np.int64) << 32 | np.arange(len(numbers))
    packed.sort()
    values = (packed >> 32).astype(np.int32)
    is_first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    inverse = np.empty(len(values), np.int64)
    inverse[packed & 0xFFFFFFFF] = is_first.cumsum() - 1
    return values[is_first], inverse
