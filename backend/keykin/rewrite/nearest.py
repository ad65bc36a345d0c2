"""Rewrite a keyword into the nearest search term or keyword that gets impressions, in the same place and intent."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from keykin.ads.store.account import Account
from keykin.rewrite.answers import Rewrite, Step, Trace
from keykin.rewrite.english import word_list
from keykin.text.encoder import Encoder
from keykin.text.places import find_places
from keykin.text.words import has_digit, singular, stem, stems, word_classes, words, zipf

_MOST_PHRASES = 20_000
_MOST_WORDS = 10
_MOST_DROPPED = 2
_SHORTLIST = 6
_LONGEST_INTENT = 3
# Cosines: of a word and the one that replaces it, and of the two topics.
_SYNONYM, _SAME_TOPIC = 0.74, 0.85
_NEAR_ME = "=near me"
_PREPOSITIONS = {"in", "near", "at", "around", "for", "of", "on", "with", "to", "from"}
_UNSPOKEN = {*_PREPOSITIONS, "a", "an", "the", "and", "my", "best", "top", "good", "find"}

Key = tuple[str, ...]


class Reading(NamedTuple):
    """A keyword taken apart. `topic` has its words without intents, places and fillers; `head` says what is sought."""

    places: tuple[str, ...]
    intents: frozenset[str]
    topic: tuple[str, ...]
    head: str


def reading(keyword: str) -> Reading:
    found = words(keyword)
    meanings = _meanings(found)
    places, topic, head, closed = [], [], "", False
    for span in find_places(found):
        # "flights to paris" are not "flights from paris".
        direction = [word for word in found[span.start - 1 : span.start] if word in ("to", "from")]
        places.append(" ".join([*direction, *found[span.start : span.stop]]))
        meanings[span.start : span.stop] = [""] * len(span)
    for word, meaning in zip(found, meanings, strict=True):
        closed = closed or (bool(head) and word in _PREPOSITIONS)
        if meaning and not _is_intent(meaning):
            topic.append(word)
            # A name or a number after the noun, as in "plumber didsbury", is not what is sought.
            head = word if not head or (not closed and _is_ordinary(word)) else head
    return Reading(tuple(places), frozenset(filter(_is_intent, meanings)), tuple(topic), head)


def keeps_place_and_intent(keyword: str, rewrite: str) -> bool:
    own, found = reading(keyword), reading(rewrite)
    return set(own.places) <= set(found.places) and own.intents <= found.intents


def around_its_place(keyword: str) -> tuple[str, str, str]:
    """The place that opens a keyword, what it seeks, and the place or "near me" that ends it."""
    parts = keyword.split()
    found = [" ".join(words(part)) for part in parts]
    local = {at for span in find_places(found) for at in span}
    local.update(at for at, meaning in enumerate(_meanings(found)) if meaning == _NEAR_ME)
    start, end = 0, len(parts)
    while start in local:
        start += 1
    while end > start and (end - 1 in local or (end < len(parts) and found[end - 1] in _PREPOSITIONS)):
        end -= 1
    if start == end:
        return "", keyword, ""
    return " ".join(parts[:start]), " ".join(parts[start:end]), " ".join(parts[end:])


class ShownPhrases:
    """An account's keywords and search terms with recent impressions. Waste and excluded terms are never offered."""

    def __init__(self, account: Account) -> None:
        terms, keywords = account.search_terms, account.keyword_impressions
        shown = [*keywords, *(terms.texts[term] for term in np.flatnonzero(terms.recent))]
        # A server keeps this for several accounts, each of which may have a million terms.
        self._hashes = np.sort(np.fromiter(map(hash, shown), np.int64, len(shown)))
        unwanted = terms.excluded | terms.wasteful
        wanted = np.flatnonzero((terms.recent > 0) & ~unwanted)
        most_shown = wanted[np.argsort(-terms.recent[wanted], kind="stable")[:_MOST_PHRASES]].tolist()
        self._impressions = {terms.texts[term]: int(terms.recent[term]) for term in most_shown}
        self._keywords = {
            text: impressions
            for text, impressions in keywords.most_common(_MOST_PHRASES)
            if text not in terms.numbers or not unwanted[terms.numbers[text]]
        }
        self._impressions |= self._keywords

    def __bool__(self) -> bool:
        return bool(self._impressions)

    def __contains__(self, text: str) -> bool:
        at = np.searchsorted(self._hashes, hash(text))
        return bool(at < len(self._hashes) and self._hashes[at] == hash(text))

    def nearest(self, keyword: str, encoder: Encoder, trace: Trace) -> list[Rewrite]:
        """Best first. Each leaves out at most two of the keyword's words, and replaces at most one with a synonym."""
        if not self or not (sharing := self._sharing_words(keyword)):
            return []
        own = reading(keyword)
        readings = {text: reading(text) for text in sharing}
        note = "Search terms and keywords with impressions that have the keyword's place, intent, names and head noun."
        shortlist = trace.sift("Shown", note, sharing, lambda text: _is_rewording(own, readings[text], encoder))
        cosines = {text: _cosine(own.topic, readings[text].topic, encoder) for text in shortlist[:_SHORTLIST]}
        kept = sorted((text for text in cosines if cosines[text] >= _SAME_TOPIC), key=lambda text: -cosines[text])
        note = f"A cosine of {_SAME_TOPIC} or more between the two topics."
        trace.steps.append(Step("Nearest", note, kept, [text for text in cosines if text not in kept]))
        return [Rewrite(text, round(cosines[text], 3), self._evidence(text)) for text in kept]

    def _evidence(self, text: str) -> str:
        kind, impressions = "keyword" if text in self._keywords else "search term", self._impressions[text]
        return f"Your {kind}, with {impressions:,} impression{'s' * (impressions != 1)}."

    def _sharing_words(self, keyword: str) -> list[str]:
        """Those that differ least first, and then the most shown."""
        own = _key(keyword)
        found: dict[str, tuple[int, bool, int]] = {}
        for kept in _shortened(own, _MOST_DROPPED) if len(own) <= _MOST_WORDS else ():
            for text, added in self._by_words.get(kept, ())[: 4 * _SHORTLIST]:
                found.setdefault(text, (len(own) - len(kept), added, -self._impressions[text]))
        found.pop(keyword, None)
        return sorted(found, key=found.__getitem__)[: 8 * _SHORTLIST]

    @cached_property
    def _by_words(self) -> dict[Key, list[tuple[str, bool]]]:
        """Each phrase under its words, and under each choice of them that lacks one. The whole ones come first."""
        index, keys = defaultdict(list), {}
        for text in sorted(self._impressions, key=lambda text: -self._impressions[text]):
            if len(key := _key(text)) <= _MOST_WORDS:
                index[key].append((text, False))
                keys[text] = key
        for text, key in keys.items():
            entry = text, True
            for kept in _shortened(key, 1):
                if kept != key:
                    index[kept].append(entry)
        return index


def _key(text: str) -> Key:
    return tuple(sorted(set(_meanings(words(text))) - {""}))


def _shortened(key: Key, most: int) -> Iterator[Key]:
    """The key, and what is left of it without up to `most` words. An intent is never left out."""
    optional = [meaning for meaning in key if not _is_intent(meaning)]
    for size in range(min(most, len(key) - 1) + 1):
        for dropped in combinations(optional, size):
            yield tuple([meaning for meaning in key if meaning not in dropped])


def _is_rewording(own: Reading, other: Reading, encoder: Encoder) -> bool:
    if (own.places, own.intents) != (other.places, other.intents) or bool(own.topic) != bool(other.topic):
        return False
    own_words, other_words = ({singular(word): word for word in found.topic} for found in (own, other))
    dropped = [word for key, word in own_words.items() if key not in other_words]
    added = [word for key, word in other_words.items() if key not in own_words]
    if not all(map(_is_ordinary, dropped + added)):
        return False
    for replaced in permutations(dropped, len(added)):
        swaps = dict(zip(replaced, added, strict=True))
        same_head = singular(swaps.get(own.head, own.head)) == singular(other.head)
        # Some of what is sold must be left: "wedding photographer" is not "photographer".
        enough = len(dropped) == len(added) or len(other.topic) + len(other.intents) >= 2
        if same_head and enough and all(_are_synonyms(*swap, encoder) for swap in swaps.items()):
            return True
    return False


def _are_synonyms(word: str, other: str, encoder: Encoder) -> bool:
    return stem(word) == stem(other) or _cosine((word,), (other,), encoder) >= _SYNONYM


def _cosine(topic: Key, other: Key, encoder: Encoder) -> float:
    if sorted(map(singular, topic)) == sorted(map(singular, other)):
        return 1.0
    first, second = encoder.encode([" ".join(topic), " ".join(other)])
    return float(first @ second)


def _is_ordinary(word: str) -> bool:
    """A name, a number or a town too small for the gazetteer is never dropped or replaced."""
    return not has_digit(word) and bool(word_classes(word)) and zipf(word) > 0


def _is_intent(meaning: str) -> bool:
    return meaning.startswith("=")


def _meanings(found: list[str]) -> list[str]:
    """For each word: "=" and its intent's name, nothing for a filler, or else its singular."""
    keys, intents = tuple(map(singular, found)), _intents()
    meanings: list[str] = []
    while (start := len(meanings)) < len(keys):
        for length in range(min(_LONGEST_INTENT, len(keys) - start), 0, -1):
            if intent := intents.get(keys[start : start + length]):
                meanings += [intent] * length
                break
        else:
            meanings.append("" if found[start] in _UNSPOKEN else keys[start])
    return meanings


@cache
def _intents() -> dict[Key, str]:
    return {tuple(stems(phrase)): f"={names[0]}" for names in word_list("intents") for phrase in names}
