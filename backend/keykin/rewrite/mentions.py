"""Find the phrases in an offer's title or description that could name the product.

Shop text has little grammar, but its habits are steady: the product's noun ends its phrase, comes early, and
stands before any "with" or "for". The factors below put numbers on those habits.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from keykin.core.prepared import Arrays, prepared
from keykin.rewrite.english import (
    BREAK,
    NOUN_ROLES,
    PREFIXES,
    Role,
    Token,
    is_dictionary_word,
    lexicon,
    role_of,
    tokens_of,
)
from keykin.text.encoder import Encoder
from keykin.text.words import frequencies, is_part_number, singular, word_classes, zipf

_ASIDE = {"with", "w", "without", "for", "includes", "including", "included", "incl", "fits", "compatible", "+"}
_BINDS_PREVIOUS = {"free", "duty", "proof", "resistant", "mounted", "powered", "operated", "cooled", "loading"}
_STRENGTH = {Role.PRODUCT: 1.0, Role.HEAD: 0.85, Role.GROUPING: 0.45}
_STRONGEST_UNLISTED = 0.7
_LONGEST_RUN = 4
_TOOL_ENDINGS = ("er", "or")  # "brewer", "aerator": things named after their job.

# How much a word means a thing that is sold: about 0.2 for "energy", 0.5 for "pointer" and 0.9 for "netbook".
Likeness = Callable[[str], float]


@dataclass(frozen=True, slots=True)
class Mention:
    kind: str  # What is meant, the same for synonyms and plurals.
    noun: str  # As written: one word, or a listed name such as "washing machine".
    modifiers: tuple[str, ...]  # Up to two plain words just before the noun.
    stands_alone: bool  # Whether the noun says what the product is with no other word.
    weight: float
    is_thing: bool  # Listed, or like the things that are.


@lru_cache(4)
def product_likeness(encoder: Encoder) -> Likeness:
    """A ridge regression on the encoder's vectors that tells the listed nouns from a sample of all other words."""
    things = sorted({phrase[-1] for phrase, (role, _) in lexicon().items() if role in (Role.PRODUCT, Role.HEAD)})
    others = [phrase[0] for phrase, (role, _) in lexicon().items() if role not in NOUN_ROLES and len(phrase) == 1]

    def fit() -> Arrays:
        common = islice(frequencies("en"), 100, 24_000, 12)
        rest = others + [word for word in common if word.isalpha() and singular(word) not in things]
        vectors, is_thing = encoder.encode_many(things + rest), np.repeat([1.0, 0.0], [len(things), len(rest)])
        centred = vectors - vectors.mean(axis=0)
        weights = np.linalg.solve(centred.T @ centred + 3 * np.eye(centred.shape[1]), centred.T @ is_thing)
        return {"weights": weights, "offset": np.array([is_thing.mean() - vectors.mean(axis=0) @ weights])}

    fitted = prepared("product-likeness", (encoder.version, things, others), fit)
    return lru_cache(1 << 15)(lambda word: float(encoder.encode([word])[0] @ fitted["weights"] + fitted["offset"][0]))


def mentions(text: str, likeness: Likeness) -> Iterator[Mention]:
    tokens = [BREAK, *tokens_of(text), BREAK]
    strengths = [_noun_strength(token, likeness) for token in tokens]
    prominence, aside = 1.0, 1.0
    for position, token in enumerate(tokens):
        if token.text in _ASIDE and not token.hyphenated:
            # Once the product is named, what it comes with or fits is no rival.
            aside = 0.2 if prominence > 0.95 else 0.08
        elif token.text in (".", "|"):
            aside = max(aside, 0.6)
        if not strengths[position]:
            continue
        modifiers = _modifiers(tokens, position)
        weight = _in_context(strengths[position], tokens[position - 1], token, modifiers)
        weight *= _finality(tokens, strengths, position)
        if _stands_as_a_brand(tokens, position):
            weight *= 0.2
        if weight:
            is_thing = strengths[position] >= _STRENGTH[Role.GROUPING]
            stands_alone = token.role is Role.PRODUCT or _names_one_thing(token, likeness)
            yield Mention(token.meaning, token.text, modifiers, stands_alone, weight * prominence * aside, is_thing)
            prominence *= 1 - 0.15 * weight


def _noun_strength(token: Token, likeness: Likeness) -> float:
    """How much the word alone sounds like a product; 0 if it is no noun."""
    if token.role is not Role.WORD:
        return _STRENGTH.get(token.role, 0.0)
    word, classes = token.meaning, word_classes(token.text)
    could_be_noun = "NOUN" in classes if classes else len(word) > 3 and zipf(word) > 0
    if len(word) < 3 or word.endswith("less") or not could_be_noun:
        return 0.0
    like = likeness(word) + 0.25 * (bool(classes) and len(word) > 5 and word.endswith(_TOOL_ENDINGS))
    # Most words that no dictionary has are makers' names, and most that are also adjectives are meant as such.
    if (not classes and like < 0.7) or ("ADJ" in classes and like < 0.6):
        return 0.0
    return min(max(1.2 * (like - 0.2), 0.1), _STRONGEST_UNLISTED)


def _names_one_thing(token: Token, likeness: Likeness) -> bool:
    """A long, uncommon word such as "dehumidifier" has one meaning, unlike "drive"."""
    word = token.meaning
    is_specific = token.role is Role.WORD and len(word) > 6 and 1.5 < zipf(word) < 4.2
    return is_specific and word_classes(word) <= {"NOUN"} and likeness(word) >= 0.65


def _in_context(strength: float, before: Token, token: Token, modifiers: tuple[str, ...]) -> float:
    """A noun that is not a product's name by itself needs a word before it that makes it one."""
    if token.role is Role.PRODUCT:
        return strength
    if token.hyphenated or _is_a_count(before):  # "hot-plug", "2 door"
        return strength * 0.3
    if modifiers and (before.role in NOUN_ROLES or role_of(modifiers[-1].split()[-1]) is Role.PRODUCT):  # "camera bag"
        return min(1.0, strength * 1.4)
    return strength if modifiers and is_dictionary_word(modifiers[-1]) else strength * 0.8


def _is_a_count(token: Token) -> bool:
    """Not the end of a part number, nor of "2.0"."""
    return token.text.isdigit() and len(token.text) <= 4 and token.text != "0" and not token.hyphenated


def _finality(tokens: list[Token], strengths: list[float], position: int) -> float:
    """How sure it is that the phrase ends here. In a run of nouns and adjectives, the last noun is the head."""
    token, after = tokens[position : position + 2]
    listed = token.role in NOUN_ROLES
    if token.is_listed_plural and after.role not in NOUN_ROLES:  # English modifiers are singular.
        return 1.0
    if after.role is Role.GROUPING:
        return 0.4 if listed else 0.1
    if after.role in NOUN_ROLES or after.hyphenated:
        return 0.12 if listed else 0.0
    finality = 1.0
    if follower := strengths[position + 1]:
        finality = 1 - 0.8 * max(follower, 0.5) / _STRONGEST_UNLISTED if listed else 0.15
    for later in tokens[position + 1 : position + 1 + _LONGEST_RUN]:
        if later.role in (Role.PRODUCT, Role.HEAD):  # "rack mount kvm switch"
            return finality * (0.25 if token.role is Role.PRODUCT and later.role is Role.HEAD else 0.15)
        if later.role not in (Role.WORD, Role.QUALITY, Role.BOILERPLATE):
            break
    return finality


def _stands_as_a_brand(tokens: list[Token], position: int) -> bool:
    """Titles open with the maker, the range and the part number, and makers are called Apple and Candy."""
    after = tokens[position + 1]
    if " " in tokens[position].text:
        return False
    return (position == 1 and after.role in (Role.CODE, Role.WORD)) or (position == 2 and is_part_number(after.text))


def _modifiers(tokens: list[Token], position: int) -> tuple[str, ...]:
    found: list[str] = []
    listed_alone = tokens[position].role is Role.PRODUCT
    # "camera large case" is a camera case.
    skipped = position
    while skipped > max(1, position - 3) and tokens[skipped - 1].role in (Role.QUALITY, Role.BOILERPLATE, Role.CODE):
        skipped -= 1
    if not listed_alone and tokens[skipped - 1].role is Role.PRODUCT:
        position = skipped
    while len(found) < 2:
        start = position - 1
        while start > 0 and _is_bound(tokens[start - 1], tokens[start]):
            start -= 1
        compound = tokens[start:position]
        is_unit = start > 0 and _is_a_count(tokens[start - 1]) and word_classes(compound[0].text) >= {"NOUN", "VERB"}
        if not _is_modifier(compound) or (is_unit and compound[0].role is Role.WORD and listed_alone):  # "13 place"
            break
        if start == 1 and not listed_alone and not is_dictionary_word(compound[0].text):  # The maker's name.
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
