"""A keyword taken apart: its words, its place, and which of them are only the usual wording of a search."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import msgspec

from keykin.text.places import find_places
from keykin.text.words import WORD, fold, singular

# A keyword's words without order, number, accents or function words. The platforms call such keywords close variants.
Gist = frozenset[str]

# The keys of the units that stand for a named place and for "near me". A function word's key is empty.
PLACE, NEARBY = "@", "@near"
LOCATIONS = frozenset([PLACE, NEARBY])

# In any of the languages. Those that are also English words or names, such as "die" and "la", are not among them.
_FUNCTION_WORDS = """
a an the of for to in on at by with and de da das dos em na para com del el los las en con por
du des les et au aux pour avec à der und für von mit im di della het een voor van
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_PARTS_OF_TOWN = {"north", "south", "east", "west", "central", "downtown", "greater", "northern", "southern"}


class SearchWords(msgspec.Struct):
    """One language's section of `search_words.toml`."""

    nearby: list[str]
    at: str
    families: list[str]
    roles: list[str]
    general: str
    selling: str
    edges: str
    patterns: dict[str, dict[str, float]]
    examples: dict[str, str] = {}
    head_first: bool = False


class Usage:
    """The same, as sets of word keys."""

    def __init__(self, listed: SearchWords) -> None:
        self.listed = listed
        self.edges, self.selling = frozenset(listed.edges.split()), frozenset(listed.selling.split())
        # Each modifier's family, by number.
        self.modifiers = {
            key: number for number, family in enumerate(listed.families) for key in gist_of(family) - self.edges
        } | {NEARBY: -1}
        self.roles: dict[str, list[str]] = {}
        for role in listed.roles:
            for word in role.split(", "):
                self.roles.setdefault(word_key(word), []).extend(other for other in role.split(", ") if other != word)
        # The modifiers that stand before the offer.
        self.openers = frozenset(
            one.split()[0] for kind in listed.patterns.values() for one in kind if one.endswith("{}")
        )
        self.kinds = {word_key(word): kind for kind, words in listed.examples.items() for word in words.split()}
        self.general = frozenset([*self.modifiers, *self.roles, *gist_of(listed.general), PLACE])


class Phrase(NamedTuple):
    """A unit is what stands between two spaces, except that a place or "near me" is one unit."""

    text: str
    units: tuple[str, ...]
    keys: tuple[str, ...]
    # The keys as a set: the same for "paris flights" and "flight to london".
    shape: frozenset[str]
    place: str | None


@cache
def usage(language: str) -> Usage:
    return Usage(_search_words()[language])


@lru_cache(1 << 17)
def word_key(word: str) -> str:
    return fold(singular(word))


@lru_cache(1 << 16)
def gist_of(text: str) -> Gist:
    found = WORD.findall(text)
    return frozenset(map(word_key, [word for word in found if word not in FUNCTION_WORDS] or found))


@lru_cache(1 << 16)
def phrase(text: str, language: str = "en") -> Phrase:
    """`text` is normalised as a keyword."""
    tokens = text.split()
    spans = dict(_locations(tokens, language))
    units, keys, at = [], [], 0
    while at < len(tokens):
        end, key = spans.get(at) or (at + 1, _unit_key(tokens[at]))
        units.append(" ".join(tokens[at:end]))
        keys.append(key)
        at = end
    place = units[keys.index(PLACE)] if PLACE in keys else None
    return Phrase(text, tuple(units), tuple(keys), frozenset(filter(None, keys)), place)


def _unit_key(token: str) -> str:
    return "" if token in FUNCTION_WORDS else " ".join(map(word_key, WORD.findall(token)))


def _locations(tokens: list[str], language: str) -> list[tuple[int, tuple[int, str]]]:
    """Where each starts and ends. "north austin tx" and "paris france" are one place."""
    found: list[tuple[int, tuple[int, str]]] = []
    for span in find_places(tokens, language):
        start, end = span.start - (span.start > 0 and tokens[span.start - 1] in _PARTS_OF_TOWN), span.stop
        end += end == len(tokens) - 1 and len(tokens[end]) == 2 and tokens[end] not in usage(language).edges
        if found and found[-1][1][0] >= start:
            start = found.pop()[0]
        found.append((start, (end, PLACE)))
    for nearby in map(str.split, usage(language).listed.nearby):
        if nearby[0] in tokens and tokens[(start := tokens.index(nearby[0])) : start + len(nearby)] == nearby:
            found.append((start, (start + len(nearby), NEARBY)))
    return found


@cache
def _search_words() -> dict[str, SearchWords]:
    return msgspec.toml.decode((files("keykin.text") / "search_words.toml").read_bytes(), type=dict[str, SearchWords])
