"""Mending a typed keyword's typos, missing accents and run-together words, with words that the viewer may see."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from keykin.suggest.blend.index import Index
from keykin.suggest.blend.words import skeleton, unaccented, word_key
from keykin.suggest.model import MISSING, Strings, pack_strings
from keykin.suggest.types import Arrays

# By the length of its skeleton. One wrong letter in a short word makes another word ("boat", "boot"), so that is
# mended only where the result is a known keyword of several words.
MIN_LETTERS, MIN_LETTERS_TO_REPLACE, MIN_LETTERS_FOR_TWO_EDITS = 4, 6, 9
MAX_LETTERS = 40
MIN_PIECE_LETTERS = 3
MAX_COMPARED = 200

# Whether the viewer may see the word with this id, or the gist with this key.
Sees = Callable[[int], bool]


def pack_spellings(words: list[str]) -> Arrays:
    skeletons = list(map(skeleton, words))
    lengths = np.fromiter(map(len, skeletons), np.int64, len(words))
    order = np.argsort(lengths, kind="stable")
    return {
        **pack_strings("words", words),
        "by_length.starts": lengths[order].searchsorted(np.arange(MAX_LETTERS + 2)),
        "by_length.ids": order.astype(np.int32),
        "by_length.letters": np.fromiter(map(_letters, skeletons), np.uint64, len(words))[order],
    }


class Speller:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._words = Strings(index.arrays, "words")
        self._starts, self._ids, self._letters = (index.arrays[f"by_length.{p}"] for p in ("starts", "ids", "letters"))
        self._uses = index.word_statistics["uses"]

    def mend(self, word: str, others: frozenset[int], sees_word: Sees, sees_gist: Sees) -> list[str]:
        """The word or words that were probably meant, or none. `others` has the keys of the keyword's other words."""
        if not MIN_PIECE_LETTERS <= len(word) <= MAX_LETTERS:
            return []

        def completes(words: list[str]) -> bool:
            keys = others.union(map(word_key, words))
            return len(keys) > 1 and sees_gist(sum(keys))

        guesses = [
            (not fits, edits, -self._uses[number], [self._words[number]])
            # A typo may look like a plural: "cordles".
            for typed in {skeleton(word), unaccented(word)}
            for number, edits, is_safe in self._near(typed, sees_word)
            if (fits := completes([self._words[number]])) or is_safe
        ]
        if pieces := self._pieces(word, sees_word):
            fits = completes(pieces)
            if fits or min(map(len, pieces)) > MIN_PIECE_LETTERS:
                guesses.append((not fits, 1.5, 0, pieces))
        return min(guesses)[-1] if guesses else []

    def _near(self, typed: str, sees: Sees) -> Iterator[tuple[int, float, bool]]:
        """Each visible word within reach, its distance, and whether it can be taken with no other support."""
        # A part number one digit away is another product.
        if any(map(str.isdigit, typed)):
            return
        from rapidfuzz.distance import OSA

        reach = (len(typed) >= MIN_LETTERS - 1) + (len(typed) >= MIN_LETTERS_FOR_TWO_EDITS)
        shortest, longest = min(len(typed) - reach, MAX_LETTERS), min(len(typed) + reach, MAX_LETTERS)
        first, end = self._starts[shortest], self._starts[longest + 1]
        # An edit changes at most two of the letters that a word has, which rules out nearly all words at once.
        unlike = np.bitwise_count(self._letters[first:end] ^ np.uint64(_letters(typed)))
        close = np.flatnonzero(unlike <= 2 * reach)
        close = close[unlike[close].argsort(kind="stable")]
        for number in islice(filter(sees, self._ids[first + close].tolist()), MAX_COMPARED):
            known = skeleton(self._words[number])
            edits = OSA.distance(typed, known, score_cutoff=reach)
            if edits <= reach:
                replaces = len(known) == len(typed) and sorted(known) != sorted(typed)
                least = MIN_LETTERS_TO_REPLACE if replaces or known[:1] != typed[:1] else MIN_LETTERS
                yield number, edits, not edits or min(len(typed), len(known)) >= least

    def _pieces(self, word: str, sees: Sees) -> list[str]:
        """The fewest visible words that spell this one, if there are such."""
        best: dict[int, list[str]] = {0: []}
        for start in range(len(word) - 1):
            if start in best:
                for end in range(start + 2, len(word) + 1):
                    if end not in best or len(best[end]) > len(best[start]) + 1:
                        number = self._index.word_id(word[start:end])
                        if number != MISSING and sees(number):
                            best[end] = [*best[start], word[start:end]]
        return best.get(len(word), [])


def _letters(word: str) -> int:
    """A bit for each letter that the word has."""
    return sum({1 << (ord(letter) & 63) for letter in word})
