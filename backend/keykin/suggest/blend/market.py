"""One viewer's market as rounds read it, and its ad groups as patterns."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np

from keykin.suggest.account import AccountFacts
from keykin.suggest.blend.index import View
from keykin.suggest.legacy.containing import Postings
from keykin.suggest.model import Strings
from keykin.suggest.types import Floats, Ids
from keykin.text.phrases import LOCATIONS, Phrase, phrase, usage

MAX_GROUP_KEYWORDS, MAX_PATTERN_UNITS = 400, 8

# The keys of a keyword's units.
Shape = frozenset[str]


class Group:
    """An ad group's keywords as patterns."""

    def __init__(self, keywords: list[str], language: str, ad: int, is_own: bool) -> None:
        self.ad, self.is_own = ad, is_own
        self.by_shape: dict[Shape, list[Phrase]] = defaultdict(list)
        for parsed in (phrase(keyword, language) for keyword in keywords):
            # Two places, as in "paris to rome", make no pattern.
            if 0 < len(parsed.shape) == sum(map(bool, parsed.keys)) and len(parsed.keys) <= MAX_PATTERN_UNITS:
                self.by_shape[parsed.shape].append(parsed)
        counts = Counter(key for shape in self.by_shape for key in sorted(shape))
        # The share of its keywords that have each key, the commonest first.
        self.shares = {key: count / len(self.by_shape) for key, count in counts.most_common()}
        self._bodies: dict[Shape, frozenset[Shape]] = {}
        general = usage(language).general - LOCATIONS
        self.topic = [key for key, share in self.shares.items() if share >= 0.3 and key not in general][:4]

    @cached_property
    def frames(self) -> list[tuple[Shape, float]]:
        """Each keyword with how typical of the group it is, up to 1, the most typical first."""
        # In a group made by multiplying word lists, the words that it uses most are its surest.
        counts = {key: min(share * len(self.by_shape), 5) / 5 for key, share in self.shares.items()}
        found = [
            (shape, (0.8 + 0.2 * min(map(counts.__getitem__, shape))) * 0.9 ** max(len(shape) - 3, 0))
            for shape in self.by_shape
        ]
        return sorted(found, key=lambda frame: -frame[1])

    def bodies_without(self, topic: Shape) -> frozenset[Shape]:
        """Its keywords about this topic, less the topic and any location."""
        if topic not in self._bodies:
            kept = (shape for shape in self.by_shape if not topic or not topic.isdisjoint(shape))
            self._bodies[topic] = frozenset(shape - topic - LOCATIONS for shape in kept)
        return self._bodies[topic]

    @cached_property
    def by_context(self) -> dict[Shape, list[Shape]]:
        """For each keyword less up to two of its words, the keywords that complete it."""
        found = defaultdict(list)
        for shape in self.by_shape:
            for size in range(min(3, len(shape))):
                for left_out in combinations(shape, size):
                    found[shape.difference(left_out)].append(shape)
        return dict(found)


class Market:
    """All that one viewer's rounds draw on. It is kept between rounds, with the groups that they have read."""

    def __init__(
        self,
        view: View,
        account: AccountFacts | None = None,
        neighbours: Callable[[Ids], tuple[Ids, Floats]] | None = None,
        searches: tuple[Postings, Strings] | None = None,
        ad_id: Callable[[int], str] = str,
    ) -> None:
        self.view, self.account, self.neighbours, self.searches = view, account or AccountFacts(), neighbours, searches
        self._ad_id = ad_id
        self.group = lru_cache(256)(self._group)

    def name_of(self, group: Group) -> str | None:
        """Of the viewer's own group, without its campaign."""
        return self._ad_id(group.ad).rpartition(" / ")[2] if group.is_own else None

    def ads_with(self, gist: int) -> list[str]:
        """The ids of the viewer's own ads that have it."""
        index, own = self.view.index, self.view.own_parts
        parts = index.all_parts.row(len(index.words) + gist) if self.view.own_gists[gist] else np.empty(0, np.int32)
        first, end = parts.searchsorted(np.array([own.start, own.stop], np.int32))
        return list(map(self._ad_id, dict.fromkeys(index.source[parts[first:end]].tolist())))

    def _group(self, part: int, language: str) -> Group:
        keywords = self.view.keywords_of(part)
        texts = list(map(self.view.index.keyword, keywords[:: 1 + len(keywords) // (4 * MAX_GROUP_KEYWORDS)].tolist()))
        # The short keywords of a long group hold its patterns; the long ones only combine them.
        texts = sorted(texts, key=lambda text: text.count(" "))[:MAX_GROUP_KEYWORDS]
        return Group(texts, language, int(self.view.index.source[part]), part in self.view.own_parts)
