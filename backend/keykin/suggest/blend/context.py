"""What the sources of one round share: the ad, the viewer's market, and the ads nearest to this one."""

from functools import cached_property

import numpy as np

from keykin.suggest.blend.index import SHARED, WORD_STATISTICS
from keykin.suggest.blend.market import Group, Market
from keykin.suggest.blend.near_ads import find_near, find_terms
from keykin.suggest.blend.reading import Reading
from keykin.suggest.model import MISSING
from keykin.suggest.types import Floats, Request
from keykin.text.meanings import Lexicon
from keykin.text.phrases import LOCATIONS, NEARBY, PLACE, Phrase, gist_of, word_key

MAX_OWN_GROUPS, MAX_OTHERS_GROUPS = 30, 4


class Context:
    def __init__(self, request: Request, market: Market, lexicon: Lexicon, is_fitted: bool) -> None:
        self.market, self.view, self.index = market, market.view, market.view.index
        self.ad = Reading(request, self.view)
        is_english = self.ad.language == "en" and any(seed.makes_sense for seed in self.ad.seeds)
        self.lexicon, self.meanings = lexicon, lexicon.meanings() if is_english else None
        self._topics_with: dict[str, set[str]] = {}
        # Whether a ranker has been fitted to this market, so that doubtful candidates can be left to it.
        self.is_fitted = is_fitted
        self.seed_gists = self.view.find_gists(gist_of(seed.phrase.text) for seed in self.ad.seeds)
        self.terms = find_terms(self.ad, self.view, self.seed_gists)
        self.near = find_near(self.ad, self.view, self.terms)

    @cached_property
    def is_in_account(self) -> bool:
        """Whether the advertiser's stored groups have all of its seeds."""
        return len(self.seed_gists) > 0 and bool(self.view.own_gists[self.seed_gists].all())

    @cached_property
    def has_rivals(self) -> bool:
        """Whether another advertiser's ad is about the same thing."""
        return bool((self.near.covers & ~self.near.is_own).any())

    @cached_property
    def is_narrow_among_others(self) -> bool:
        """Whether the ad is about one thing, and other advertisers' ads, which may offer much else, are its guide."""
        return self.ad.is_narrow and (self.has_rivals or not self.near.is_own[:1].all())

    @cached_property
    def groups(self) -> list[Group]:
        """The viewer's nearest groups, and a few of others' that are about the same thing."""
        near, own, source = self.near, self.view.own_parts, self.index.source
        if not any(seed.makes_sense for seed in self.ad.seeds):
            return []
        # A group that shares no word with the ad may still share its pattern.
        spread = own[:: 1 + len(own) // (2 * MAX_OWN_GROUPS)]
        found = []
        for parts, most in (
            ([*near.parts[near.is_own].tolist(), *spread], MAX_OWN_GROUPS),
            (near.parts[near.covers & ~near.is_own].tolist(), MAX_OTHERS_GROUPS),
        ):
            first_parts: dict[int, int] = {}
            for part in parts:
                while part and source[part - 1] == source[part]:
                    part -= 1
                if len(first_parts) < most:
                    first_parts.setdefault(source[part], part)
            found += [self.market.group(part, self.ad.language) for part in first_parts.values()]
        return [group for group in found if len(group.by_shape) > 1 and (group.is_own or self._is_about_a_seed(group))]

    @cached_property
    def sells_anywhere(self) -> bool:
        """Whether this is the trade of an account that has several groups, none of which says "near me"."""
        own = self._own_groups
        is_its_trade = any((self.ad.seed_keys - self.ad.usage.general) & group.shares.keys() for group in own)
        if len(own) < 4 or not is_its_trade or not self.ad.seed_keys.isdisjoint(LOCATIONS):
            return False
        return not any(NEARBY in group.shares or group.shares.get(PLACE, 0) > 0.3 for group in own)

    @cached_property
    def _own_groups(self) -> list[Group]:
        return [group for group in self.groups if group.is_own]

    def _is_about_a_seed(self, group: Group) -> bool:
        """A long group has many words in passing."""
        having = sum(any(seed.needed <= shape for seed in self.ad.seeds) for shape in group.by_shape)
        return having >= 0.2 * len(group.by_shape) and any(
            len(seed.needed) == len(seed.core) or len(seed.needed) > 1 for seed in self.ad.seeds
        )

    @cached_property
    def topic_words(self) -> frozenset[str]:
        return frozenset(key for group in self.groups for key in group.topic)

    @cached_property
    def foreign_topics(self) -> frozenset[str]:
        """The words that tell the viewer's other groups apart from this ad."""
        own = self._own_groups
        shapes = [seed.phrase.shape for seed in self.ad.seeds]
        others = [one for one in own if not (self.is_in_account and all(map(one.by_shape.__contains__, shapes)))]
        topics = {key for group in others for key in group.topic if group.shares[key] >= 0.4} - LOCATIONS
        # A word that most groups use, such as the trade's name, is no one group's topic.
        common = {key for key in topics if len(own) > 2 and 2 * sum(key in group.shares for group in own) > len(own)}
        return frozenset(word for key in topics - common for word in key.split()) - self.ad.words - self.ad.other_words

    @cached_property
    def knows_the_trade(self) -> bool:
        """Whether some ad is about the same thing, or shares several telling words with this one."""
        if self.near.covers.any() or not len(self.near.parts):
            return bool(len(self.near.parts))
        words = [
            self.view.word(key)
            for key in self.ad.words - self.ad.usage.general - self.ad.usage.edges - self.ad.usage.selling
        ]
        shared = [self.index.having(word, self.near.parts[:20]) for word in words if self.view.words[word] == SHARED]
        return bool(shared) and bool(np.sum(shared, axis=0).max() >= 2)

    def topics_with(self, key: str) -> set[str]:
        """The topics of the groups that use a word, each named by its commonest word that the ad lacks."""
        if key not in self._topics_with:
            using = (group for group in self.groups if key in group.shares)
            self._topics_with[key] = {
                next(
                    (one for one in group.topic if one not in self.ad.seed_keys and one not in LOCATIONS), str(group.ad)
                )
                for group in using
            }
        return self._topics_with[key]

    def fixed_keys(self, seed: Phrase) -> frozenset[str]:
        """What an idea must keep of a seed: its place, and words that groups never use, or use in most keywords."""
        seeds, fixed = self.ad.seeds, set()
        for key in seed.shape - (self.ad.usage.general - {PLACE}):
            shares = [group.shares[key] for group in self.groups if key in group.shares]
            in_all_seeds = len(seeds) > 2 and all(key in one.phrase.shape for one in seeds)
            if key == PLACE or not shares or sum(shares) / len(shares) >= 0.6 or in_all_seeds:
                fixed.add(key)
        return frozenset(fixed)

    def word_statistic(self, words: list[str], *names: str) -> Floats:
        """One row for each name."""
        numbers = np.array([self.view.word(word_key(word)) for word in words])
        numbers[self.view.words[numbers] != SHARED] = MISSING
        found: Floats = self.index.word_statistics.take(numbers, axis=1)[list(map(WORD_STATISTICS.index, names))]
        return found
