"""What the sources of one round share: the ad, the viewer's market, and the ads nearest to this one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.account import AccountFacts
from keykin.suggest.blend.index import SHARED, WORD_STATISTICS, View, ranges
from keykin.suggest.blend.reading import Reading
from keykin.suggest.legacy.containing import Postings
from keykin.suggest.model import MISSING, Strings
from keykin.suggest.types import Floats, Ids, Request
from keykin.text.meanings import Lexicon
from keykin.text.phrases import LOCATIONS, PLACE, Phrase, gist_of, phrase, usage, word_key

MAX_POSTINGS, NEAREST = 3000, 100
MAX_OWN_GROUPS, MAX_OTHERS_GROUPS, MAX_GROUP_KEYWORDS, MAX_PATTERN_UNITS = 30, 4, 400, 8
# An unknown word lengthens the query as a rare one would, so that a loose match does not pass for a close one.
UNKNOWN_RARITY = 6.0
# A term is a seed's gist, a word of a seed, a word that only the text has, or a keyword that stands in the text.
SEED, SEED_WORD, TEXT_WORD, TEXT_PHRASE = range(4)

Shape = frozenset[str]


class Terms(NamedTuple):
    """The ad as a query of unit length."""

    ids: Ids
    kinds: NDArray[np.int64]
    is_shared: NDArray[np.bool_]
    weights: Floats
    # The part of each weight that is owed to the title or description.
    text_weights: Floats


class Near(NamedTuple):
    """Parts of ads, nearest first."""

    parts: Ids
    similarity: Floats
    by_text: Floats
    is_own: NDArray[np.bool_]
    # Whether it has all the words that one of the seeds needs.
    covers: NDArray[np.bool_]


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
        self.terms = self._terms()
        self.near = self._near()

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
        own = [group for group in self.groups if group.is_own]
        topics = {key for group in own for key in group.topic if group.shares[key] >= 0.4} - LOCATIONS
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
        shared = [self.having(word, self.near.parts[:20]) for word in words if self.view.words[word] == SHARED]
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

    def having(self, word: int, parts: Ids) -> NDArray[np.bool_]:
        holders = self.index.all_parts.row(word)
        found: NDArray[np.bool_] = (
            holders.take(holders.searchsorted(parts), mode="clip") == parts if len(holders) else parts < 0
        )
        return found

    def word_statistic(self, words: list[str], *names: str) -> Floats:
        """One row for each name."""
        numbers = np.array([self.view.word(word_key(word)) for word in words])
        numbers[self.view.words[numbers] != SHARED] = MISSING
        found: Floats = self.index.word_statistics.take(numbers, axis=1)[list(map(WORD_STATISTICS.index, names))]
        return found

    def _terms(self) -> Terms:
        view, words, rarity = self.view, len(self.index.words), self.index.term_rarity
        # By term: its kind, and its weight from the seeds and from the text.
        found: dict[int, list[float]] = {
            words + gist: [SEED, 1, 0] for gist in self.seed_gists.tolist() if gist != MISSING
        }
        unknown = 0.0
        for key, kind, weight in self._words():
            if (word := view.word(key)) == MISSING:
                unknown += (weight * UNKNOWN_RARITY) ** 2
            else:
                entry = found.setdefault(word, [kind, kind == SEED_WORD, 0])
                entry[2] = max(entry[2], weight * (kind == TEXT_WORD))
        runs = [
            clause.words[at : at + size]
            for clause in self.ad.clauses
            for size in (1, 2, 3)
            for at in range(len(clause.words) - size + 1)
        ]
        for gist in view.find_gists(gist_of(" ".join(run)) for run in runs).tolist() if runs else ():
            if gist != MISSING:
                found.setdefault(words + gist, [TEXT_PHRASE, 0, 0])[2] = 0.4
        ids = np.array(list(found), np.int32)
        kinds, from_seeds, from_text = np.array(list(found.values()), np.float32).reshape(-1, 3).T
        is_shared = np.array(
            [(view.words[term] if term < words else view.gists[term - words]) == SHARED for term in found], bool
        )
        rarities = np.where(is_shared, rarity[ids], UNKNOWN_RARITY / 2)
        weights = (from_seeds + from_text) * rarities
        length = np.sqrt(weights @ weights + unknown + 1e-6)
        return Terms(ids, kinds.astype(np.int64), is_shared, weights / length, from_text * rarities / length)

    def _words(self) -> Iterator[tuple[str, int, float]]:
        yield from ((key, SEED_WORD, 1.0) for key in sorted(self.ad.seed_words))
        for clause in self.ad.clauses:
            telling = [word for word in clause.words if word not in self.ad.usage.edges]
            yield from (
                (key, TEXT_WORD, 0.5 if clause.in_description else 1.0) for key in sorted(gist_of(" ".join(telling)))
            )

    def _near(self) -> Near:
        """By TF-IDF, within a fixed amount of work. The viewer's own ads are searched apart, or they would be lost."""
        terms, own, index = self.terms, self.view.own_parts, self.index
        shared, depth = np.flatnonzero(terms.is_shared), MAX_POSTINGS // max(len(terms.ids), 1)
        entries, lengths = index.strongest_parts.spread(terms.ids[shared], max(depth, 150))
        parts, strengths, term = (
            index.strongest_parts.ids[entries],
            index.strongest_parts.weights[entries],
            shared.repeat(lengths),
        )
        if own:
            others = (parts < own.start) | (parts >= own.stop)
            bounds = np.array([own.start, own.stop], np.int32)
            spans = np.array([index.all_parts.row(one).searchsorted(bounds) for one in terms.ids], np.int64).reshape(
                -1, 2
            )
            entries, lengths = ranges(
                index.all_parts.starts[terms.ids] + spans[:, 0], np.minimum(spans[:, 1] - spans[:, 0], depth)
            )
            found = [
                self._nearest(parts[others], strengths[others], term[others]),
                self._nearest(
                    index.all_parts.ids[entries],
                    index.all_parts.weights[entries],
                    np.arange(len(lengths)).repeat(lengths),
                ),
            ]
            parts, similarity, by_text = map(np.concatenate, zip(*found, strict=True))
        else:
            parts, similarity, by_text = self._nearest(parts, strengths, term)
        order = (-similarity).argsort(kind="stable")
        parts = parts[order]
        is_own = (parts >= own.start) & (parts < own.stop)
        return Near(parts, similarity[order], by_text[order], is_own, self._covering(parts, is_own))

    def _nearest(self, parts: Ids, strengths: Floats, term: NDArray[np.int64]) -> tuple[Ids, Floats, Floats]:
        parts, row = distinct(parts)
        similarity = np.bincount(row, strengths * self.terms.weights[term], len(parts))
        by_text = np.bincount(row, strengths * self.terms.text_weights[term], len(parts))
        best = similarity.argpartition(-NEAREST)[-NEAREST:] if len(parts) > NEAREST else np.arange(len(parts))
        return parts[best], similarity[best].astype(np.float32), by_text[best].astype(np.float32)

    def _covering(self, parts: Ids, is_own: NDArray[np.bool_]) -> NDArray[np.bool_]:
        covers, having = np.zeros(len(parts), bool), {}
        for needed in {seed.needed for seed in self.ad.seeds if seed.needed}:
            words = list(map(self.view.word, needed))
            if MISSING not in words:
                for word in words:
                    if word not in having:
                        has_it = self.having(word, parts)
                        having[word] = has_it if self.view.words[word] == SHARED else has_it & is_own
                covers |= having[words[0]] & having[words[-1]]
        return covers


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
