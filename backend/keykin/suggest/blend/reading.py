"""An ad as the compiled loops read it: one row for each word of its keywords, title and description."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from struct import Struct
from typing import NamedTuple

import numpy as np

from keykin.suggest.blend.compiled import Keys, Records
from keykin.suggest.blend.index import Index, Word
from keykin.suggest.blend.phrases import GLUED, NEW_TEXT, PUNCTUATION, SPACE
from keykin.suggest.blend.sight import Sight
from keykin.suggest.blend.spelling import Sees, Speller
from keykin.suggest.blend.words import WORD, words_of
from keykin.suggest.model import MISSING
from keykin.suggest.types import Ids, Request
from keykin.text.keywords import fold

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
        ("in_description", np.bool_),
        ("is_capitalised", np.bool_),
        # Spelling or normalising changed it. A new phrase has only words that the advertiser wrote themselves.
        ("is_mended", np.bool_),
        # Which text it is in, what stands before it there, and where it starts and ends.
        ("text", np.int8),
        ("gap", np.int8),
        ("start", np.int32),
        ("end", np.int32),
    ],
    align=True,
)
# Several times as fast as making the array from tuples.
_PACK = Struct("qqq?b???bbii").pack
_END = _PACK(0, 0, 0, False, -1, False, False, False, 0, NEW_TEXT, 0, 0)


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
    # The texts that they were read from.
    texts: list[str]
    # The keys of the gists that must not be suggested, in order; and the ids of those that the model has.
    taken: Keys
    taken_gists: Ids
    has_text: bool
    # The share of its words that the model knows, function words aside.
    known_share: float

    def text(self, first: int, end: int) -> str:
        """These tokens as they were written, without punctuation."""
        tokens = self.tokens[first:end][["text", "start", "end", "gap"]].tolist()
        text, written, previous = self.texts[tokens[0][0]], "", tokens[0][1]
        for _, start, stop, gap in tokens:
            written += " " + text[start:stop] if written and gap == PUNCTUATION else text[previous:stop]
            previous = stop
        return written


class Reader:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._speller = Speller(index)

    def read(self, ad: Request, sight: Sight, is_searched: Sees = lambda _word: False) -> Reading:
        """`is_searched` says whether a word is in a query that the viewer may see."""
        index, visible = self._index, sight.gists.data

        def visible_gist(key: int) -> int:
            # Keywords without a word, such as emoji, all have the key 0, but not one meaning.
            gist = index.gist(key) if key else MISSING
            return gist if gist != MISSING and visible[gist] else MISSING

        def sees_word(word: int) -> bool:
            return word != MISSING and bool(sight.words[word] or is_searched(word))

        seeds, tokens, tries = [], _Tokens(index), MAX_MENDED_WORDS
        for number, typed in enumerate(_leading(ad.keywords)):
            words = words_of(typed)
            text, gist = typed, visible_gist(words.gist)
            for word in words.texts[:MAX_SEED_WORDS] if gist == MISSING else ():
                known = index.word(word)
                # A word that the advertiser also wrote in the title is no slip.
                if tries and not (sees_word(known.id) or known.is_function_word or word in ad.title.lower()):
                    tries -= 1
                    others = words_of(text).keys - {known.key}
                    if meant := self._speller.mend(word, others, sees_word, lambda key: visible_gist(key) != MISSING):
                        text = _replace(text, word, " ".join(meant))
                        gist = visible_gist(words_of(text).gist)
            seeds.append(Seed(typed, text, gist))
            tokens.add_seed(text, number, words.keys)
        for text, is_description in (ad.title, False), (ad.description, True):
            if text:
                tokens.add_text(text, is_description)

        taken = sorted([words_of(keyword).gist for keyword in (*ad.keywords, *ad.dismissed)])
        taken_gists = np.array([gist for gist in map(index.gist, taken) if gist != MISSING], np.int32)
        about = len(tokens.texts) > len(seeds), 1 - tokens.unknown / max(tokens.known + tokens.unknown, 1)
        return Reading(seeds, tokens.array(), tokens.texts, np.array(taken, np.int64), taken_gists, *about)


class _Tokens:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._new_words: dict[int, int] = {}
        self._packed: list[bytes] = []
        self.texts: list[str] = []
        self.known = self.unknown = 0

    def add_seed(self, text: str, seed: int, typed: frozenset[int]) -> None:
        for written, *place in _split_seed(text):
            word = self._word(written)
            self._packed.append(_PACK(*word, seed, False, False, word.key not in typed, len(self.texts), *place))
        self.texts.append(text)

    def add_text(self, original: str, is_description: bool) -> None:
        text, originals = fold(original), WORD.findall(original)
        as_written, capitalised = set(map(str.lower, originals)), {w.lower() for w in originals if w[0].isupper()}
        for written, *place in _split(text, MAX_TEXT_WORDS):
            flags = is_description, written in capitalised, written not in as_written
            self._packed.append(_PACK(*self._word(written), -1, *flags, len(self.texts), *place))
        self.texts.append(text)

    def array(self) -> Records:
        return np.frombuffer(b"".join(self._packed) + _END, TOKEN)

    def _word(self, text: str) -> Word:
        word = self._index.word(text)
        if word.id != MISSING:
            self.known += not word.is_function_word
            return word
        self.unknown += not word.is_function_word
        return word._replace(id=self._new_words.setdefault(word.key, self._index.word_count + len(self._new_words)))


def _split(text: str, most: int = MAX_SEED_WORDS) -> list[tuple[str, int, int, int]]:
    """Each word, what stands before it, and where it starts and ends."""
    words: list[tuple[str, int, int, int]] = []
    for match in islice(WORD.finditer(text), most):
        words.append((match[0], _gap(text, words[-1][3], match.start()) if words else NEW_TEXT, *match.span()))
    return words


_split_seed = lru_cache(maxsize=1 << 14)(_split)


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
