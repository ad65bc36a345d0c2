"""Words, and the gist of a keyword: the set of its words, whatever their order or number."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

# `\w` leaves out the vowel signs and joiners that Hebrew, Arabic and the Indic scripts write inside a word.
_LETTER = (
    r"[\w\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
    r"\u0e31-\u0e4e\u0f71-\u0fbc\u102b-\u103e\u17b6-\u17d3\u200c\u200d]"
)
WORD = re.compile(rf"[^\W_]{_LETTER}*(?:['’]{_LETTER}+)*(?:\+\+|#(?!\w))?")
_ENDING = re.compile(r"(?:(?<=ch|sh|ss)es?|(?<=x)es|(?<=[^s])s)$")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Words that only look like the plural of another.
_SINGULARS = frozenset(["news", "ios", "gas", "bus", "lens", "mars", "paris", "mais", "país"])

# No phrase of our own making ends in one of these. English, Portuguese, Spanish, French, German, Italian and Dutch;
# for other languages the ads' own word statistics do the same work. Model-written.
FUNCTION_WORDS = frozenset(
    """
    a an the of for to in on at by with without and or but from into as than is are was were be been has have will can
    it its it's my your our their his her this that these those i we you they if so not how what when where why who
    o os um uma de da do das dos e em no na nos nas ao aos à com sem para pra por pelo pela que ou é se seu sua meu
    minha eu el la los las y en del al con sin un una su sus tu le les des du et une au aux pour avec sur dans votre vos
    der die den dem ein eine und oder mit für von zu zum zur im bei auf aus ist il lo gli di della per het een voor
    """.split()  # noqa: SIM905
)


class Words(NamedTuple):
    """A keyword's words, their keys, and the key of its gist."""

    texts: list[str]
    keys: frozenset[int]
    gist: int


def stem(word: str) -> str:
    """The same text for a singular and its plural. It need not be a word: "movie" and "movies" give "movy"."""
    word = word.replace("'", "").replace("’", "")
    if len(word) < 3 or word in _SINGULARS:
        return word
    if len(word) > 4 and word.endswith(("ies", "ie")):
        return word[: word.rindex("i")] + "y"
    if word.endswith(("ões", "ães")):
        return word[:-3] + "ão"
    return _ENDING.sub("", word)


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> int:
    """A hash of the stem, short enough that a gist's key, the sum of its words' keys, fits in 63 bits."""
    return int.from_bytes(blake2b(stem(word).encode(), digest_size=7).digest())


@lru_cache(maxsize=1 << 15)
def words_of(keyword: str) -> Words:
    texts = WORD.findall(keyword)
    keys = frozenset(map(word_key, texts))
    return Words(texts, keys, sum(keys))


def unaccented(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word))


def skeleton(word: str) -> str:
    """What spellings are compared by."""
    return stem(unaccented(word))


def trigrams(word: str) -> int:
    """Six of the word's runs of three letters, evenly spread, as hashes of ten bits each."""
    letters = skeleton(word)
    last = max(len(letters) - 3, 0)
    starts = (round(last * step / 5) for step in range(6))
    return sum((crc32(letters[at : at + 3].encode()) & 1023) << 10 * place for place, at in enumerate(starts))
