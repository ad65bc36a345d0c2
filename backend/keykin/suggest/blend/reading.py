"""What an ad is about: its leading keywords, its language and place, and the phrases of its text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

from keykin.suggest.blend.index import View
from keykin.suggest.blend.spelling import is_real, mend
from keykin.suggest.model import MISSING
from keykin.suggest.types import Request
from keykin.text.phrases import LOCATIONS, Gist, Phrase, gist_of, phrase, usage, word_key
from keykin.text.words import WORD, has_digit, language_of, lowered, word_classes, zipf

# Of a longer ad, the latest keywords and a spread of the others lead the search.
MAX_SEEDS, LATEST_SEEDS, MAX_SEED_WORDS = 12, 5, 10
MAX_TEXT_CHARACTERS, MAX_TEXT_WORDS = 400, 32
MAX_MENDED_WORDS = 6
_WORK = ("service", "learning")
_SAYABLE = re.compile(r"(?:[^aeiouy\d]{0,3}+[aeiouy]++){2,}+[^aeiouy\d]{0,3}")
_PUNCTUATION = re.compile(r"[^\w\s'’&+#.-]|_|\.(?!\w)|(?<!\w)[-.&+#]|-(?!\w)")


class Seed(NamedTuple):
    """A keyword that ideas grow from."""

    typed: str
    # With its typos mended.
    phrase: Phrase
    # The keys of what it offers, in order: not its place, nor modifiers such as "best".
    core: tuple[str, ...]
    # The words that another ad or keyword must have to be about the same thing.
    needed: Gist
    # Nonsense and bare codes have no word that is known in the language or the ads, and nothing is built on them.
    makes_sense: bool


class Clause(NamedTuple):
    """What stands between two punctuation marks."""

    words: list[str]
    capitalised: list[bool]
    in_description: bool


class Reading:
    def __init__(self, request: Request, view: View) -> None:
        self.request, self._view, self._mendings = request, view, MAX_MENDED_WORDS
        self.clauses = [*_clauses(request.title, False), *_clauses(request.description, True)]
        typed = [" ".join(keyword.split()[:MAX_SEED_WORDS]) for keyword in _leading(request.keywords)]
        self.text_words = [word for clause in self.clauses for word in clause.words]
        from_page = [idea.keyword for idea in request.outside if idea.source == "page"]
        written = " ".join([*typed, *self.text_words[:12]] or from_page[:5])
        self.language = language_of([word for word in WORD.findall(written) if not has_digit(word)])
        self.usage = usage(self.language)
        self.typed_seeds = list(map(self._seed, typed))
        # Without a keyword, the text or the page says what the ad sells.
        self.seeds = self.typed_seeds or list(map(self._seed, self._headline_topics() or from_page[:3]))
        self.seed_words = frozenset[str]().union(*(gist_of(seed.phrase.text) for seed in self.seeds))
        self.words = self.seed_words | gist_of(" ".join(self.text_words))
        # What must not be suggested. A keyword with a typo leaves its right spelling free.
        self.taken = {*map(gist_of, request.keywords), *map(gist_of, request.dismissed)}

    @cached_property
    def word_forms(self) -> dict[str, str]:
        """The plurals that its keywords use, by key."""
        return {
            word_key(word): word for seed in self.seeds for word in seed.phrase.units if word == word_key(word) + "s"
        }

    @cached_property
    def seed_keys(self) -> frozenset[str]:
        return frozenset[str]().union(*(seed.phrase.shape for seed in self.seeds))

    @cached_property
    def other_words(self) -> Gist:
        """Those of a long ad's keywords that do not lead the search."""
        keywords = self.request.keywords
        return frozenset[str]().union(*map(gist_of, keywords)) if len(keywords) > MAX_SEEDS else frozenset()

    @cached_property
    def places(self) -> list[str]:
        """Those of its keywords, the commonest first; else the one in its title."""
        named = Counter(seed.phrase.place for seed in self.seeds if seed.phrase.place)
        titled = (phrase(" ".join(one.words), self.language).place for one in self.clauses if not one.in_description)
        return [place for place, _ in named.most_common(3)] or list(islice(filter(None, titled), 1))

    @cached_property
    def is_local(self) -> bool:
        """Whether most of its keywords offer something in a named place."""
        return 2 * sum(bool(seed.phrase.place and seed.core) for seed in self.seeds) > len(self.seeds)

    @cached_property
    def topic(self) -> Gist:
        """The telling words that all of its keywords have."""
        cores = [gist_of(" ".join(seed.core)) for seed in self.seeds]
        return frozenset.intersection(*cores) - self.usage.general if cores else frozenset()

    @cached_property
    def work(self) -> Gist:
        """What every keyword offers to do to its topic, in its own words and others: the "repair" of "shoe repair"."""
        heads = {seed.core[-1] if len(seed.core) > 1 else "" for seed in self.seeds}
        # After a plural, as in "shoes running", the words are only out of order.
        if (
            not heads
            or self.word_forms
            or not all(self.usage.kinds.get(key) in _WORK or key.endswith("ing") for key in heads)
        ):
            return frozenset()
        return gist_of(" ".join(word for key in heads for word in (key, *self.usage.roles.get(key, ()))))

    @cached_property
    def is_narrow(self) -> bool:
        """Whether its keywords are phrases about one thing, and its title is mostly about that too."""
        if not self.topic or any(len(seed.phrase.shape) < 2 for seed in self.seeds):
            return False
        named = [found.shape for found, clause in self.noun_phrases if not clause.in_description]
        return 2 * sum(bool(self.topic & shape) for shape in named) >= len(named)

    @cached_property
    def noun_phrases(self) -> list[tuple[Phrase, Clause]]:
        """The runs of its text that could name an offer: no call to action, boast, figure or place is in them."""
        found = []
        for clause in self.clauses:
            parsed = phrase(" ".join(clause.words), self.language)
            for names_offer, run in groupby(zip(parsed.units, parsed.keys, strict=True), self._may_name_offer):
                units = [unit for unit, _ in run] if names_offer else []
                while units and not self._may_end(units[-1]):
                    units.pop()
                while units and (units[0] in self.usage.edges or self._is_order(units[0])):
                    units.pop(0)
                if 0 < len(units) <= 5:
                    found.append((phrase(" ".join(units), self.language), clause))
        return found

    @cached_property
    def topical_phrases(self) -> list[tuple[Phrase, Clause]]:
        """The noun phrases that name the ad's topic. Any other is as likely a slogan."""
        topic = {key for seed in self.seeds if seed.makes_sense for key in seed.core} - self.usage.general
        seeds = [seed.phrase for seed in self.seeds if seed.makes_sense]
        return [one for one in self.noun_phrases if one[0] in seeds or (len(one[0].shape) > 1 and topic & one[0].shape)]

    def _headline_topics(self) -> list[str]:
        """The phrases whose words the text repeats most, and those of several words before single ones."""
        repeats = Counter(map(word_key, self.text_words))

        def weight(found: tuple[Phrase, Clause]) -> float:
            shape = found[0].shape - self.usage.general
            return sum(repeats[key] for key in shape) * (0.3 if found[1].in_description else 1) + 0.5 * (
                len(found[0].shape) > 1
            )

        ranked = sorted(
            (found for found in self.noun_phrases if found[0].shape - self.usage.general), key=weight, reverse=True
        )
        best = [found.text for found, clause in ranked if found.shape & ranked[0][0].shape - self.usage.general]
        return list(dict.fromkeys(best))[:3]

    def _seed(self, typed: str) -> Seed:
        parsed = phrase(WORD.sub(self._mended, typed), self.language)
        named = [key for key in parsed.keys if key and key not in LOCATIONS]
        core = tuple(key for key in named if key not in self.usage.modifiers) or tuple(named)
        words = [word for key in core for word in key.split()]
        # A colour or brand that no ad has narrows the offer without changing it.
        kept = [word for word in words[:-1] if not self._only_narrows(word)] + words[-1:]
        if self.usage.listed.head_first or self.usage.general.issuperset(kept):
            kept = words
        specific = [word for word in kept if word not in self.usage.general]
        kept = specific if len(specific) > 1 else kept
        needed = frozenset(kept[:2] if self.usage.listed.head_first else kept[-2:]) or gist_of(parsed.text)
        makes_sense = any(self._is_known(word) for word in words) or (
            len(core) < len(parsed.shape) and (not words or any(map(_SAYABLE.fullmatch, words)))
        )
        return Seed(typed, parsed, core, needed, makes_sense)

    def _mended(self, match: re.Match[str]) -> str:
        word = match[0]
        # A word that the advertiser also wrote in the text is no slip.
        if not self._mendings or has_digit(word) or self._is_in_ads(word) or word in self.text_words:
            return word
        self._mendings -= not is_real(word, self.language)
        return mend(word, self.language, self._is_in_ads)

    def _is_in_ads(self, word: str) -> bool:
        return self._view.word(word_key(word)) != MISSING

    def _is_known(self, word: str) -> bool:
        return (
            len(word) > 2
            and not has_digit(word)
            and (self._is_in_ads(word) or max(zipf(word, self.language), zipf(word)) >= 1.5)
        )

    def _only_narrows(self, word: str) -> bool:
        if self._is_in_ads(word):
            return False
        return bool(has_digit(word)) or "ADJ" in word_classes(word) or not is_real(word, self.language)

    def _may_name_offer(self, unit_and_key: tuple[str, str]) -> bool:
        unit, key = unit_and_key
        if self.usage.listed.head_first and unit in ("de", "da", "do", "di", "del", "para"):
            return True
        is_filler = unit in self.usage.selling or unit in self.usage.edges or key in LOCATIONS or not key
        is_figure = bool(has_digit(unit)) and key not in self.seeds_typed
        return not (is_filler or is_figure or (self.language == "en" and word_classes(unit) == {"ADV"}))

    @cached_property
    def seeds_typed(self) -> Gist:
        return frozenset[str]().union(*(seed.phrase.shape for seed in self.typed_seeds))

    def _may_end(self, unit: str) -> bool:
        classes = word_classes(unit.rpartition("-")[2]) if self.language == "en" else frozenset()
        return unit not in self.usage.edges and (not classes or "NOUN" in classes or unit.endswith("ing"))

    def _is_order(self, unit: str) -> bool:
        return self.language == "en" and word_classes(unit) == {"VERB"} and not unit.endswith(("ing", "ed"))


def _clauses(text: str, in_description: bool) -> Iterator[Clause]:
    room = MAX_TEXT_WORDS
    for written in _PUNCTUATION.split(text[:MAX_TEXT_CHARACTERS]) if text else ():
        found = [word for word in written.split() if lowered(word) == word.lower() and WORD.match(word)][:room]
        room -= len(found)
        if found:
            yield Clause([word.lower() for word in found], [word[0].isupper() for word in found], in_description)


def _leading(keywords: Sequence[str]) -> Sequence[str]:
    if len(keywords) <= MAX_SEEDS:
        return keywords
    earlier, spread = len(keywords) - LATEST_SEEDS, MAX_SEEDS - LATEST_SEEDS
    return [*(keywords[earlier * step // spread] for step in range(spread)), *keywords[earlier:]]
