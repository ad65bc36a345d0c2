"""Words, singular forms and index terms. Light enough for an import to use."""

import re
import unicodedata

from keykin.core.records import Document
from keykin.text import keywords

WORD = re.compile(r"[^\W_]+")
has_digit = re.compile(r"\d").search

_ACCENTS = re.compile("[\u0300-\u036f]")
_TRADE_MARKS = re.compile("[™℠]")
_JOINED = re.compile(r"[^\W_]+(?:[-‐‑–./_#][^\W_]+)+")
_SPACED_CODE = re.compile(r"\b([^\W\d_]{2,5}) (\d[^\W_]{2,})")
_YEAR_OR_SIZE = re.compile(r"(19|20)\d\d|\d{1,4}([kmgt]b|[mg]?hz|[cm]m|kg|ml|oz|ft|in|inch|rpm|mah|st|nd|rd|th)")
_MOST_PIECES = 6
LONGEST_TERM = 80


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


def singular(word: str) -> str:
    """A key that a noun shares with its plural. It need not be a word itself."""
    if word[-1:] != "s" or len(word) < 3 or word.endswith(("ss", "us")) or has_digit(word):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word[:-1]


def stems(text: str) -> list[str]:
    return [singular(word) for word in words(text)]


def compact(text: str) -> str:
    """`WT-30/X` as `wt30x`."""
    return "".join(words(text))


def is_part_number(word: str) -> bool:
    """Whether a word looks like a part or model number, not a year or a size such as `64gb`."""
    closed_up = compact(word)
    return len(closed_up) >= 4 and bool(has_digit(closed_up)) and not _YEAR_OR_SIZE.fullmatch(closed_up)


def index_terms(document: Document) -> set[str]:
    """What finds a document: its words, and its part numbers with their hyphens and spaces closed up."""
    text = fold(f"{document.title} | {document.snippet} | {document.codes}")
    terms = {singular(word) for word in set(WORD.findall(text))}
    for joined in _JOINED.findall(text):
        pieces = WORD.findall(joined)[:_MOST_PIECES]
        for start in range(len(pieces) - 1):
            terms.update(singular("".join(pieces[start:end])) for end in range(start + 2, len(pieces) + 1))
    terms.update(letters + digits for letters, digits in _SPACED_CODE.findall(text))
    return {term for term in terms if len(term) <= LONGEST_TERM}
