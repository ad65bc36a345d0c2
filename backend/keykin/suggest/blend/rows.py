"""Putting candidates into words: the keyword as the viewer may see it, why it is offered, and what a seed meant."""

from collections.abc import Iterator
from functools import lru_cache

from keykin.records import Language
from keykin.suggest.blend.candidates import Pool
from keykin.suggest.blend.index import Index
from keykin.suggest.blend.reading import MAX_SEED_WORDS, Reading, Seed
from keykin.suggest.blend.sight import Sight
from keykin.suggest.blend.words import FUNCTION_WORDS, word_key, words_of
from keykin.suggest.privacy import Viewer
from keykin.suggest.reasons import Wording, usage
from keykin.suggest.strings import MISSING, Strings
from keykin.suggest.types import Meaning, Suggestion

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
        self.keywords = keywords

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
    def __init__(
        self, index: Index, forms: Forms, viewer: Viewer, reading: Reading, pool: Pool, language: Language
    ) -> None:
        self._index, self._forms, self._reading, self._pool, self._language = index, forms, reading, pool, language
        self._counts = viewer.advertiser_counts.data
        self._gists, self._best_seed, self._phrase_count = pool.gists.data, pool.best_seed.data, len(pool.spans)

    def write(self, row: int, score: float) -> Suggestion | None:
        """None for a new phrase that would be no use as a keyword."""
        why, seed = self._why_phrase(row) if row < self._phrase_count else self._why_known(row)
        gist = self._gists[row]
        if gist != MISSING:
            keyword = self._forms.keyword(gist)
            reason = _reason(why, seed, self._counts[keyword], self._language)
            return Suggestion(self._forms.keywords[keyword], score, reason)
        text = self._phrase(row)
        if MIN_NEW_CHARACTERS <= len(text) <= MAX_NEW_CHARACTERS and any(map(str.isalpha, text)):
            return Suggestion(text, score, _reason(why, seed, None, self._language))
        return None

    def _why_known(self, row: int) -> tuple[str, str]:
        if self._best_seed[row] != MISSING:
            return "together", self._reading.seeds[self._best_seed[row]].typed
        if self._pool.synonymy[row] > 0:
            return "synonym", ""
        return "voted" if self._pool.evidence[row, 0] > 0 else "words", ""

    def _why_phrase(self, row: int) -> tuple[str, str]:
        first, _, _, is_pair = self._pool.spans[row].tolist()
        if is_pair:
            return "pair", ""
        token = self._reading.tokens[first]
        if token["seed"] < 0:
            return "description" if token["in_description"] else "title", ""
        seed = self._reading.seeds[token["seed"]]
        return "mended" if seed.gist == self._gists[row] != MISSING else "part", seed.typed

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


@lru_cache(maxsize=4096)
def _reason(why: str, seed: str, advertiser_count: int | None, language: Language) -> str:
    reason = _WHY[why][language].format(seed)
    return reason if advertiser_count is None else f"{reason}, {usage(advertiser_count, language)}"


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
