"""An ad as the compiled loops read it: one row for each word of its keywords, title and description."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from keykin.keywords import fold
from keykin.suggest.blend.compiled import Keys, Records
from keykin.suggest.blend.index import Index
from keykin.suggest.blend.phrases import GLUED, NEW_TEXT, PUNCTUATION, SPACE
from keykin.suggest.blend.sight import Sight
from keykin.suggest.blend.spelling import Speller
from keykin.suggest.blend.words import WORD, words_of
from keykin.suggest.strings import MISSING
from keykin.suggest.types import Ids, Request

# Of a longer ad, the latest keywords and a spread of the others lead the search.
MAX_SEEDS, LATEST_SEEDS = 16, 6
MAX_SEED_WORDS, MAX_TEXT_WORDS = 10, 32
MAX_MENDED_WORDS = 6
_GAPS = {" ": SPACE, " & ": SPACE, "-": GLUED, ".": GLUED, "&": GLUED, "": GLUED}

TOKEN = np.dtype(
    [
        ("word", np.int64),
        ("key", np.int64),
        ("trigrams", np.int64),
        ("is_function_word", np.bool_),
        # The number of the seed that it is in, or -1 in the title and description.
        ("seed", np.int8),
        # What stands before it.
        ("gap", np.int8),
        ("in_description", np.bool_),
        ("is_capitalised", np.bool_),
        # A mended word is our guess, so it goes into no new phrase.
        ("is_mended", np.bool_),
    ],
    align=True,
)
_END = (0, 0, 0, False, -1, NEW_TEXT, False, False, False)


class Seed(NamedTuple):
    typed: str
    # With its typos mended.
    text: str
    # MISSING unless the viewer may see it.
    gist: int


class Reading(NamedTuple):
    seeds: list[Seed]
    # One for each word, and one more that marks the end.
    tokens: Records
    matches: list[re.Match[str]]
    # The keys of the gists that must not be suggested, in order; and the ids of those that the model has.
    taken: Keys
    taken_gists: Ids

    def text(self, first: int, end: int) -> str:
        """These tokens as they were written, without punctuation."""
        text = self.matches[first][0]
        for previous, match in pairwise(self.matches[first:end]):
            between = match.string[previous.end() : match.start()]
            text += (" " if _gap(match.string, previous.end(), match.start()) == PUNCTUATION else between) + match[0]
        return text


class Reader:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._speller = Speller(index)

    def read(self, ad: Request, sight: Sight, is_searched: Callable[[int], bool] = lambda _word: False) -> Reading:
        """`is_searched` says whether a word is in a query that the viewer may see."""
        index, visible_words, visible_gists = self._index, sight.words.data, sight.gists.data
        title, description = fold(ad.title) if ad.title else "", fold(ad.description) if ad.description else ""

        def sees_word(word: int) -> bool:
            return word != MISSING and (visible_words[word] > 0 or is_searched(word))

        def visible_gist(key: int) -> int:
            gist = index.gist(key)
            return gist if gist != MISSING and visible_gists[gist] else MISSING

        seeds, budget = [], MAX_MENDED_WORDS
        for typed in _leading(ad.keywords):
            text, gist = typed, visible_gist(words_of(typed).gist)
            if gist == MISSING:
                for word in words_of(typed).texts[:MAX_SEED_WORDS]:
                    known = index.word(word)
                    # A word that the advertiser wrote twice is no slip.
                    if budget and not (sees_word(known.id) or known.is_function_word or word in title):
                        budget -= 1
                        others = set(words_of(text).keys - {known.key})
                        if meant := self._speller.mend(word, others, sees_word, lambda key: visible_gist(key) >= 0):
                            text = _replace(text, word, " ".join(meant))
                gist = visible_gist(words_of(text).gist)
            seeds.append(Seed(typed, text, gist))

        tokens = _Tokens(index)
        for number, seed in enumerate(seeds):
            tokens.add(seed.text, MAX_SEED_WORDS, seed=number, written=words_of(seed.typed).keys)
        tokens.add(title, MAX_TEXT_WORDS, original=ad.title)
        tokens.add(description, MAX_TEXT_WORDS, original=ad.description, in_description=True)
        taken = sorted([words_of(keyword).gist for keyword in (*ad.keywords, *ad.dismissed)])
        taken_gists = np.array([gist for gist in map(index.gist, taken) if gist != MISSING], np.int32)
        rows = np.array([*tokens.rows, _END], TOKEN)
        return Reading(seeds, rows, tokens.matches, np.array(taken, np.int64), taken_gists)


class _Tokens:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._new_words: dict[int, int] = {}
        self.rows: list[tuple[int, ...]] = []
        self.matches: list[re.Match[str]] = []

    def add(
        self,
        text: str,
        most: int,
        *,
        seed: int = -1,
        written: frozenset[int] = frozenset(),
        original: str = "",
        in_description: bool = False,
    ) -> None:
        if not text:
            return
        capitalised = {word.lower() for word in WORD.findall(original) if word[0].isupper()} if original else ()
        end = -1
        for match in islice(WORD.finditer(text), most):
            word, key, trigrams, is_function_word = self._index.word(match[0])
            if word == MISSING:
                word = self._new_words.setdefault(key, self._index.word_count + len(self._new_words))
            gap = NEW_TEXT if end < 0 else _gap(text, end, match.start())
            end, is_mended = match.end(), seed >= 0 and key not in written
            flags = in_description, match[0] in capitalised, is_mended
            self.rows.append((word, key, trigrams, is_function_word, seed, gap, *flags))
            self.matches.append(match)


def _gap(text: str, start: int, end: int) -> int:
    between = text[start:end]
    if between in _GAPS:
        return _GAPS[between]
    # 1,000 and 24/7
    return GLUED if between in ",/:" and (text[start - 1] + text[end]).isdigit() else PUNCTUATION


def _leading(keywords: Sequence[str]) -> Sequence[str]:
    if len(keywords) <= MAX_SEEDS:
        return keywords
    earlier, spread = len(keywords) - LATEST_SEEDS, MAX_SEEDS - LATEST_SEEDS
    return [*(keywords[earlier * step // spread] for step in range(spread)), *keywords[earlier:]]


def _replace(text: str, word: str, meant: str) -> str:
    return WORD.sub(lambda match: meant if match[0] == word else match[0], text)
