"""Cut shop text into words, listed phrases and punctuation, each with its role."""

import re
from dataclasses import dataclass

from keykin.rewrite.english import NOUN_ROLES, Role, lexicon, role_of
from keykin.rewrite.text import WORD, has_digit, lowered, singular

_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W\d_]+|\+\+?(?!\w))?|\s[-–—/+&]\s|[,;:|()\[\]{}!?•·…*\"]|\.(?!\w)")
# Feeds lose their line breaks: "Card ReaderReads six formats".
_LOST_BREAK = re.compile(r"(?<![^\W\d_])([A-Za-z][a-z]{2,})(?=[A-Z][a-z]|[A-Z]{2}|\d)")
_LONGEST_ENTRY = 3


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
