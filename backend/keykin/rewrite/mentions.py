"""Find the phrases in an offer's title or description that could name the product.

Shop text has little grammar, but its habits are steady: the product's noun ends its phrase, comes early, and
stands before any "with" or "for". The factors below put numbers on those habits.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from keykin.rewrite.english import BREAK, NOUN_ROLES, PREFIXES, Role, Token, is_dictionary_word, lexicon, tokens_of
from keykin.text.words import is_part_number, singular, word_classes, zipf

_ASIDE = {"with", "w", "without", "for", "includes", "including", "included", "incl", "fits", "compatible", "+"}
_STRENGTH = {Role.PRODUCT: 1.0, Role.HEAD: 0.7, Role.GROUPING: 0.45, Role.WORD: 0.45}
_BINDS_PREVIOUS = {"free", "duty", "proof", "resistant", "mounted", "powered", "operated", "cooled", "loading"}
_TOOL_ENDINGS = ("er", "or")  # "brewer", "aerator": things named after their job.


@dataclass(frozen=True, slots=True)
class Mention:
    kind: str  # What is meant, the same for synonyms and plurals.
    noun: str  # As written: one word, or a listed name such as "washing machine".
    modifiers: tuple[str, ...]  # Up to two plain words just before the noun.
    role: Role
    weight: float
    is_thing: bool  # Listed, or named like a tool.


def mentions(text: str) -> Iterator[Mention]:
    tokens = [BREAK, *tokens_of(text), BREAK]
    prominence, aside = 1.0, 1.0
    for position, token in enumerate(tokens):
        if token.text in _ASIDE:
            aside = 0.2
        elif token.text in (".", "|"):
            aside = max(aside, 0.6)
        if token.role not in NOUN_ROLES and not _could_be_noun(token):
            continue
        modifiers = _modifiers(tokens, position)
        weight = _strength(tokens[position - 1], token, modifiers) * _finality(token, tokens[position + 1])
        if _stands_as_a_brand(tokens, position):
            weight *= 0.4
        if weight:
            is_thing = token.role in NOUN_ROLES or _sounds_like_a_tool(token)
            yield Mention(token.meaning, token.text, modifiers, token.role, weight * prominence * aside, is_thing)
            prominence *= 1 - 0.5 * weight


def _strength(before: Token, token: Token, modifiers: tuple[str, ...]) -> float:
    """How much the noun, with what stands before it, sounds like a product."""
    if token.role is Role.PRODUCT:
        return 1.0
    strength = _STRENGTH[Role.HEAD] * 0.8 if _sounds_like_a_tool(token) else _STRENGTH[token.role]
    if token.hyphenated or before.text.isdigit():  # "hot-plug", "2 door"
        return strength * 0.3
    if before.role in NOUN_ROLES and modifiers:  # "camera bag"
        return min(1.0, strength * 1.4)
    return strength if modifiers and is_dictionary_word(modifiers[-1]) else strength * 0.5


def _finality(token: Token, after: Token) -> float:
    """How sure it is that the phrase ends here."""
    listed = token.role in NOUN_ROLES
    if token.is_listed_plural and after.role not in NOUN_ROLES:  # English modifiers are singular.
        return 1.0
    if after.role is Role.GROUPING:
        return 0.4 if listed else 0.1
    if after.role in NOUN_ROLES or after.hyphenated:
        return 0.12 if listed else 0.0
    if _could_be_noun(after):
        return 0.15 if not listed else 0.3 if _sounds_like_a_tool(after) else 0.6
    return 1.0


def _stands_as_a_brand(tokens: list[Token], position: int) -> bool:
    """Titles open with the maker, the range and the part number, and makers are called Apple and Candy."""
    after = tokens[position + 1]
    if " " in tokens[position].text:
        return False
    return (position == 1 and after.role in (Role.CODE, Role.WORD)) or (position == 2 and is_part_number(after.text))


def _could_be_noun(token: Token) -> bool:
    if token.role is not Role.WORD or len(token.text) < 3:
        return False
    if classes := word_classes(token.text):
        return "NOUN" in classes and "ADJ" not in classes
    # A compound is what its last part is: a "charbroiler" is a broiler.
    stem = singular(token.text)
    endings = (lexicon().get((stem[start:],)) for start in range(3, len(stem) - 3))
    return any(entry[0] in NOUN_ROLES for entry in endings if entry)


def _sounds_like_a_tool(token: Token) -> bool:
    return token.role is Role.WORD and len(token.meaning) > 5 and token.meaning.endswith(_TOOL_ENDINGS)


def _modifiers(tokens: list[Token], position: int) -> tuple[str, ...]:
    found: list[str] = []
    listed_alone = tokens[position].role is Role.PRODUCT
    while len(found) < 2:
        start = position - 1
        while start > 0 and _is_bound(tokens[start - 1], tokens[start]):
            start -= 1
        compound = tokens[start:position]
        is_unit = start > 0 and tokens[start - 1].text.isdigit() and word_classes(compound[0].text) >= {"NOUN", "VERB"}
        if not _is_modifier(compound) or (is_unit and compound[0].role is Role.WORD and listed_alone):  # "13 place"
            break
        found.insert(0, " ".join(part.text for part in compound))
        position = start
    return tuple(found)


def _is_bound(before: Token, token: Token) -> bool:
    """Whether two words make one modifier: "walk-in", "under counter", "frost free", "wall mounted"."""
    return token.hyphenated or before.text in PREFIXES or (token.text in _BINDS_PREVIOUS and before.text.isalpha())


def _is_used(word: str) -> bool:
    """Trade words such as "ethernet" are in no dictionary, but misprints and foreign words are rarer still."""
    return is_dictionary_word(word) or zipf(word) >= 2


def _is_modifier(compound: list[Token]) -> bool:
    if len(compound) > 1:
        return all(part.text.isalpha() and part.role not in (Role.QUALITY, Role.BOILERPLATE) for part in compound)
    token = compound[0]
    if token.role in NOUN_ROLES:
        return not token.is_listed_plural
    return token.role is Role.WORD and len(token.text) > 1 and _is_used(token.text)
