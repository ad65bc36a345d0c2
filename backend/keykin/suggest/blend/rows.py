"""Putting candidates into words: the keyword as the viewer may see it, why it is offered, and what a seed meant."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.candidates import Pool
from keykin.suggest.blend.compiled import Floats
from keykin.suggest.blend.index import Index
from keykin.suggest.blend.reading import MAX_SEED_WORDS, Reading, Seed
from keykin.suggest.blend.sight import Sight
from keykin.suggest.blend.words import FUNCTION_WORDS, word_key, words_of
from keykin.suggest.model import MISSING, Strings
from keykin.suggest.privacy import Viewer
from keykin.suggest.reasons import Wording, usage
from keykin.suggest.types import Meaning, Request, Suggestion

_WHY: dict[str, Wording] = {
    "title": {"en": "from your title", "pt": "do seu título"},
    "description": {"en": "from your description", "pt": "da sua descrição"},
    "pair": {"en": "combines words of your ad", "pt": "combina palavras do seu anúncio"},
    "part": {"en": "part of “{}”", "pt": "parte de “{}”"},
    "mended": {"en": "the usual spelling of “{}”", "pt": "a grafia habitual de “{}”"},
    "together": {"en": "goes with “{}”", "pt": "combina com “{}”"},
    "synonym": {"en": "similar to your keywords", "pt": "semelhante às suas palavras-chave"},
    "voted": {"en": "found in similar ads", "pt": "encontrada em anúncios semelhantes"},
    "words": {"en": "goes with the words of your ad", "pt": "combina com as palavras do seu anúncio"},
}
MIN_NEW_CHARACTERS, MAX_NEW_CHARACTERS = 3, 80
MAX_MEANING_WORDS = 6


class Forms:
    """Which of a gist's keywords one viewer is shown: the most used one that they may see."""

    def __init__(self, index: Index, keywords: Strings, viewer: Viewer) -> None:
        self._starts, self._ids = index.forms.starts.data, index.forms.ids.data
        self._sees = viewer.sees.data
        self.keywords, self.counts = keywords, viewer.advertiser_counts.data

    def keyword(self, gist: int) -> int:
        for keyword in self._ids[self._starts[gist] : self._starts[gist + 1]]:
            if self._sees[keyword]:
                return keyword
        raise LookupError("a hidden gist became a candidate")

    def sees(self, text: str) -> bool:
        keyword = self.keywords.find(text)
        return keyword != MISSING and bool(self._sees[keyword])

    def text(self, gist: int) -> str:
        return self.keywords[self.keyword(gist)]


class RowWriter:
    def __init__(self, index: Index, forms: Forms, request: Request, reading: Reading, pool: Pool) -> None:
        self._index, self._forms, self._reading, self._pool = index, forms, reading, pool
        self._language = request.language
        self._ad_words = _keyword_words(index, request, reading)

    def write(self, rows: NDArray[np.intp], scores: Floats, senses: dict[int, str]) -> Iterator[Suggestion]:
        pool, forms, language, ad_words = self._pool, self._forms, self._language, self._ad_words
        gists, best_seed, phrase_count = pool.gists.data, pool.best_seed.data, len(pool.spans)
        word_starts, words = self._index.gist_words.starts.data, self._index.gist_words.ids.data
        together = [_WHY["together"][language].format(seed.typed) for seed in self._reading.seeds]
        for row, score in zip(rows.data, scores.astype(float).round(4).data, strict=True):
            gist = gists[row]
            if row < phrase_count:
                reason = self._why_phrase(row)
            else:
                reason = together[best_seed[row]] if best_seed[row] != MISSING else self._why_known(row)
            if gist != MISSING:
                keyword = forms.keyword(gist)
                text, reason = forms.keywords[keyword], f"{reason}, {_usage(forms.counts[keyword], language)}"
                is_new = ad_words.isdisjoint(words[word_starts[gist] : word_starts[gist + 1]])
            else:
                text, is_new = self._phrase(row), ad_words.isdisjoint(pool.phrase_words[row].tolist())
                if not self._is_usable(row, text):
                    continue
            yield Suggestion(text, score, reason, non_obvious=is_new and bool(ad_words), sense=senses.get(gist))

    def _is_usable(self, row: int, text: str) -> bool:
        """Whether a phrase that nobody vouches for can be a keyword. One word cut from one seed may be a typo."""
        first, end, _, is_pair = self._pool.spans[row].tolist()
        is_lone_word = end - first == 1 and not is_pair and self._reading.tokens[first]["seed"] >= 0
        if is_lone_word and not self._pool.repeats[row].any():
            return False
        return MIN_NEW_CHARACTERS <= len(text) <= MAX_NEW_CHARACTERS and any(map(str.isalpha, text))

    def _why_known(self, row: int) -> str:
        pool = self._pool
        return _WHY["synonym" if pool.synonymy[row] else "voted" if pool.evidence[row, 0] else "words"][self._language]

    def _why_phrase(self, row: int) -> str:
        first, _, _, is_pair = self._pool.spans[row].tolist()
        token, gist = self._reading.tokens[first], self._pool.gists[row]
        if is_pair or token["seed"] < 0:
            return _WHY["pair" if is_pair else "description" if token["in_description"] else "title"][self._language]
        seed = self._reading.seeds[token["seed"]]
        return _WHY["mended" if seed.gist == gist != MISSING else "part"][self._language].format(seed.typed)

    def _phrase(self, row: int) -> str:
        first, end, added, added_end = self._pool.spans[row].tolist()
        lead = self._reading.text(first, end)
        if not added_end:
            return lead
        tokens, statistics = self._reading.tokens, self._index.word_statistics
        if tokens[first]["seed"] == tokens[added]["seed"]:
            goes_before = added < first
        else:
            word = statistics[min(tokens[added]["word"], len(statistics) - 1)]
            goes_before = added_end - added == 1 and word["opens"] > word["closes"]
        other = self._reading.text(added, added_end)
        return f"{other} {lead}" if goes_before else f"{lead} {other}"


_usage = lru_cache(maxsize=4096)(usage)


def _keyword_words(index: Index, request: Request, reading: Reading) -> set[int]:
    """The ids of the words of all the ad's keywords, as typed and as mended."""
    tokens = reading.tokens[:-1]
    words = {word for word, seed in zip(tokens["word"].tolist(), tokens["seed"].tolist(), strict=True) if seed >= 0}
    if len(request.keywords) > len(reading.seeds):
        keys = np.fromiter({key for keyword in request.keywords for key in words_of(keyword).keys}, np.int64)
        ids = index.word_keys.searchsorted(keys)
        words.update(ids[index.word_keys.take(ids, mode="clip") == keys].tolist())
        words.update(tokens["word"][np.isin(tokens["key"], keys)].tolist())
    return words


def meanings(index: Index, forms: Forms, sight: Sight, seeds: list[Seed]) -> Iterator[Meaning]:
    """For each seed that is not itself a visible keyword, the visible keywords that stood in for it."""
    for seed in seeds:
        if seed.gist != MISSING:
            if not forms.sees(seed.typed):
                yield Meaning(seed.typed, forms.text(seed.gist))
            continue
        words = words_of(seed.text).texts[:MAX_SEED_WORDS]
        parts = list(map(forms.text, _known_parts(index, sight, words)))
        # A mended word is named alone: with its neighbours it might spell out a hidden keyword.
        told = words_of(" ".join([seed.typed, *parts])).keys
        parts += [word for word in words if word_key(word) not in told]
        keys = list(map(word_key, words))
        parts.sort(key=lambda part: min(map(keys.index, words_of(part).keys)))
        if parts:
            yield Meaning(seed.typed, " + ".join(parts))


def _known_parts(index: Index, sight: Sight, words: list[str]) -> list[int]:
    """The longest visible keyword among the words, and so on to its left and right."""
    for length in range(min(len(words), MAX_MEANING_WORDS), 0, -1):
        for first in range(len(words) - length, -1, -1):
            run = words[first : first + length]
            gist = index.gist(sum(set(map(word_key, run))))
            if gist != MISSING and sight.gists[gist] and not FUNCTION_WORDS.issuperset(run):
                before, after = words[:first], words[first + length :]
                return [*_known_parts(index, sight, before), gist, *_known_parts(index, sight, after)]
    return []
