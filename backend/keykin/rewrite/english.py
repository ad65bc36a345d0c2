"""What Keykin knows of English: its own word lists, a dictionary of word classes, and word frequencies."""

import math
import re
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.resources import files

from keykin.rewrite.text import singular, stems

Phrase = tuple[str, ...]


class Role(Enum):
    """The part that a word or fixed phrase plays in an offer. Each but WORD and CODE has a list in `words/`."""

    PRODUCT = auto()
    HEAD = auto()
    GROUPING = auto()
    QUALITY = auto()
    BOILERPLATE = auto()
    GRAMMAR = auto()
    CODE = auto()
    WORD = auto()


NOUN_ROLES = (Role.PRODUCT, Role.HEAD, Role.GROUPING)
FILLER_ROLES = (Role.GRAMMAR, Role.BOILERPLATE)

PREFIXES = ("under", "over", "self", "anti", "non", "multi", "semi")

_PREFIX = re.compile(f"^({'|'.join(PREFIXES)})")
# Products in the plural alone: "shorts", but not "short".
_PLURAL_ONLY = {"shorts", "tights", "briefs", "overalls", "glasses", "blinds", "trainers"}
_LISTS = {
    "heads": Role.HEAD,
    "groupings": Role.GROUPING,
    "qualities": Role.QUALITY,
    "boilerplate": Role.BOILERPLATE,
    "grammar": Role.GRAMMAR,
    "products": Role.PRODUCT,
}


@cache
def lexicon() -> dict[Phrase, tuple[Role, str]]:
    """Each listed phrase, in singular form, with its role and the first name of the thing it means."""
    entries = {}
    for name, role in _LISTS.items():
        text = files(__package__).joinpath("words", f"{name}.txt").read_text(encoding="utf-8")
        for entry in ",".join(line for line in text.splitlines() if line and line[0] != "#").split(","):
            names = entry.strip().split("=")
            for phrase in names:
                exact = phrase in _PLURAL_ONLY or role is Role.GRAMMAR
                entries[(phrase,) if exact else tuple(stems(phrase))] = role, names[0]
    return entries


def role_of(word: str) -> Role:
    entry = lexicon().get((word,)) or lexicon().get((singular(word),))
    return entry[0] if entry else Role.WORD


@lru_cache(maxsize=50_000)
def word_classes(word: str) -> frozenset[str]:
    """NOUN, VERB, ADJ or ADV for a word of the dictionary; nothing for names, brands and foreign words."""
    from lemminflect import getAllLemmas

    return frozenset(getAllLemmas(word))


def is_dictionary_word(text: str) -> bool:
    """Whether each word is ordinary English, not a name or a code."""
    return all(
        word_classes(word) or role_of(word) is not Role.WORD or word_classes(_PREFIX.sub("", word))
        for word in text.split()
    )


def zipf(word: str) -> float:
    """log10 of a word's uses in a billion: 7 for "the", 3 for "toner", 0 for a word never seen."""
    from wordfreq import get_frequency_dict

    frequency = get_frequency_dict("en", "large").get(word)
    return math.log10(frequency) + 9 if frequency else 0.0
