"""The one tokeniser and stemmer, for English, Portuguese, Spanish, French, German, Italian and Dutch."""

import math
import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import Stemmer

from keykin.text import keywords

# `\w` leaves out the vowel signs and joiners that Hebrew, Arabic and the Indic scripts write inside a word.
_LETTER = (
    r"(?:[^\W_]|[\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
    r"\u0e31-\u0e4e\u0f71-\u0fbc\u102b-\u103e\u17b6-\u17d3\u200c\u200d])"
)
WORD = re.compile(rf"[^\W_]+{_LETTER}*(?:['’]{_LETTER}+)*(?:\+\+|#(?!\w))?")
has_digit = re.compile(r"\d").search

# What a plural's ending may stand for, in each language. The stemmer decides whether the two are one word.
_PLURALS = {
    "en": [("s", ""), ("es", ""), ("ies", "y")],
    "pt": [("s", ""), ("es", ""), ("ais", "al"), ("ns", "m")],
    "es": [("s", ""), ("es", "")],
    "fr": [("s", ""), ("x", ""), ("aux", "al")],
    "de": [("s", ""), ("n", ""), ("e", ""), ("en", "")],
    "it": [("i", "o"), ("i", "e"), ("e", "a")],
    "nl": [("s", ""), ("en", "")],
}
LANGUAGES = tuple(_PLURALS)
# On the Zipf scale: a word this common in English is taken for English without asking the other languages.
_PLAINLY_ENGLISH = 3.0
# A singular is not much rarer than its plural: "paris" is no plural of "pari".
_MOST_RARER = 1.8

_ACCENTS = re.compile("[\u0300-\u036f]")
_TRADE_MARKS = re.compile("[™℠]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_YEAR_OR_SIZE = re.compile(r"(19|20)\d\d|\d{1,4}([kmgt]b|[mg]?hz|[cm]m|kg|ml|oz|ft|in|inch|rpm|mah|st|nd|rd|th)")
# A stemmer keeps state between calls.
_stemming = threading.Lock()


def lowered(text: str) -> str:
    """Spelled as keywords are, except that `V11™` does not become `v11tm`."""
    return text.lower() if text.isascii() else keywords.fold(_TRADE_MARKS.sub(" ", text))


def fold(text: str) -> str:
    """Lower case without accents, so that `Café` matches `cafe`."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", lowered(text))).casefold()


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def compact(text: str) -> str:
    """`WT-30/X` as `wt30x`."""
    return _NOT_ALPHANUMERIC.sub("", fold(text))


@lru_cache(1 << 16)
def stem(word: str, language: str = "en") -> str:
    """A key that all forms of a word share: "clean", "cleaned", "cleaning"."""
    with _stemming:
        found: str = _stemmer(language).stemWord(word)
    return found


@lru_cache(1 << 17)
def singular(word: str) -> str:
    """A key that a noun shares with its plural and its possessive, and with no other form."""
    word = word.replace("'", "").replace("’", "")
    # The stemmer misses this ending, which only Portuguese has.
    if word.endswith("ões"):
        return word[:-3] + "ão"
    if len(word) < 4 or word[-1] not in "sxnei" or has_digit(word):
        return word
    language = "en" if zipf(word) >= _PLAINLY_ENGLISH else language_of([word])
    root = stem(word, language)
    guesses = [word.removesuffix(plural) + single for plural, single in _PLURALS[language] if word.endswith(plural)]
    fitting = [guess for guess in guesses if root in (guess, stem(guess, language))]
    best = max(fitting, key=lambda guess: zipf(guess, language), default=word)
    if best == word or max(zipf(best, language), 1.5) < zipf(word, language) - _MOST_RARER:
        return word
    # "lenses" leads to "lens", which must then have the same key.
    return singular(best) if best.endswith("s") else best


def stems(text: str) -> list[str]:
    return [singular(word) for word in words(text)]


def zipf(word: str, language: str = "en") -> float:
    """log10 of a word's uses in a billion: 7 for "the", 3 for "toner", 0 for a word never seen."""
    frequency = frequencies(language).get(word)
    return math.log10(frequency) + 9 if frequency else 0.0


@cache
def frequencies(language: str) -> dict[str, float]:
    """Each word's share of all text, the commonest first."""
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language, "large" if language == "en" else "small")


def language_of(found: Iterable[str]) -> str:
    """The language in which these words are likeliest. English is borrowed everywhere, so it wins a close call."""
    found = list(found)
    if all(zipf(word) >= 4 for word in found):
        return "en"

    def likelihood(language: str) -> float:
        return sum(max(zipf(word, language), 2) for word in found) + (language == "en") * math.sqrt(len(found))

    return max(LANGUAGES, key=likelihood)


@lru_cache(maxsize=50_000)
def word_classes(word: str) -> frozenset[str]:
    """NOUN, VERB, ADJ or ADV for a word of the English dictionary; nothing for names, brands and foreign words."""
    from lemminflect import getAllLemmas

    return frozenset(getAllLemmas(word))


def inflected_like(noun: str, other: str) -> str:
    """The English noun in the plural, if the other is."""
    from lemminflect import getInflection

    return (
        str(getInflection(noun, "NNS")[0])
        if other.endswith("s") and singular(other) != other and not noun.endswith(("ing", "y", "l"))
        else noun
    )


def is_part_number(word: str) -> bool:
    """Whether a word looks like a part or model number, not a year or a size such as `64gb`."""
    closed_up = compact(word)
    return len(closed_up) >= 4 and bool(has_digit(closed_up)) and not _YEAR_OR_SIZE.fullmatch(closed_up)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language)
