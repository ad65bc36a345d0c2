"""Shop English: Keykin's own word lists, and text cut into tokens that each have a role."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib.resources import files

from keykin.text.words import WORD, has_digit, lowered, singular, stems, word_classes

Phrase = tuple[str, ...]

_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W\d_]+|\+\+?(?!\w))?|\s[-–—/+&]\s|[,;:|()\[\]{}!?•·…*\"]|\.(?!\w)")
# Feeds lose their line breaks: "Card ReaderReads six formats".
_LOST_BREAK = re.compile(r"(?<![^\W\d_])([A-Za-z][a-z]{2,})(?=[A-Z][a-z]|[A-Z]{2}|(?<=[a-z]{4})\d)")
_LONGEST_ENTRY = 3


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
        for names in word_list(name):
            for phrase in names:
                exact = phrase in _PLURAL_ONLY or role is Role.GRAMMAR
                entries[(phrase,) if exact else tuple(stems(phrase))] = role, names[0]
    return entries


def word_list(name: str) -> list[list[str]]:
    """The entries of a file in `words/`, each with the names that mean the same."""
    lines = files(__package__).joinpath("words", f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [entry.strip().split("=") for line in lines if line and line[0] != "#" for entry in line.split(",")]


def role_of(word: str) -> Role:
    entry = lexicon().get((word,)) or lexicon().get((singular(word),))
    return entry[0] if entry else Role.WORD


def is_dictionary_word(text: str) -> bool:
    """Whether each word is ordinary English, not a name or a code."""
    return all(
        word_classes(word) or role_of(word) is not Role.WORD or word_classes(_PREFIX.sub("", word))
        for word in text.split()
    )


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    role: Role
    meaning: str = ""  # The same for synonyms and plurals.
    hyphenated: bool = False  # Joined to the token before.

    @property
    def is_listed_plural(self) -> bool:
        return self.role in NOUN_ROLES and singular(self.text) != self.text


BREAK = Token("", Role.GRAMMAR)


def tokens_of(text: str) -> list[Token]:
    known = lexicon()
    text = lowered(_LOST_BREAK.sub(_restore_break, text))
    found = list(_TOKEN.finditer(text))
    texts = [match[0].strip() for match in found]
    keys = tuple(map(singular, texts))
    tokens, position = [], 0
    while position < len(texts):
        word, start = texts[position], found[position].start()
        size, entry = 1, known.get((word,)) or known.get((keys[position],))
        for length in range(2, min(_LONGEST_ENTRY, len(keys) - position) + 1):
            if longer := known.get(keys[position : position + length]):
                size, entry = length, longer
        if entry is None:
            role = Role.CODE if has_digit(word) else Role.WORD if WORD.match(word) else Role.GRAMMAR
            entry = role, keys[position]
        hyphenated = start > 1 and text[start - 1] == "-" and text[start - 2].isalnum()
        tokens.append(Token(" ".join(texts[position : position + size]), *entry, hyphenated))
        position += size
    return tokens


def names_a_product(text: str) -> bool:
    return any(token.role is Role.PRODUCT for token in tokens_of(text))


def _restore_break(match: re.Match[str]) -> str:
    return f"{match[1]}. " if role_of(match[1].lower()) in NOUN_ROLES else match[1]
