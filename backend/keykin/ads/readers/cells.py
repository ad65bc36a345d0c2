"""Keywords, counts and amounts as they come out of files."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import msgspec

from keykin.ads.readers.languages import bare, mentions
from keykin.core.errors import KeykinError
from keykin.text.keywords import Keyword, fault, parse

RowKind = Literal["keyword", "negative", "other"]

# What Excel, Sheets and LibreOffice leave, in each language, where they took "+red +shoes" for a formula.
_SPREADSHEET_ERROR = re.compile(
    r"#[¿¡]?(?:name|nome?|nombre|ref|bezug|value|valor|valeur|wert|div/0|num|zahl|null|error|spill)[?!]"
    r"|#n/[ad]|#nv|err:\d{3}"
)
_PRODUCT_TARGET = re.compile(r'\*|[a-z-]+=".*"')
_AUTOMATIC_TARGETS = {"close-match", "loose-match", "substitutes", "complements"}
# An apostrophe or ="..." keeps text from a spreadsheet's formulas, and = is what it puts before a leading sign.
_GUARD = re.compile(r"""^(?:'(?=[-=+@])|=(?=[-+])|="(.*)"$)""")
_LIST_SEPARATOR = re.compile(r"[,;|\r\n]")
_TRUE = {"true", "yes", "y", "1"}

_LARGEST = 10**12
_NO_VALUE = {"", "-", "–", "—", "n/a", "na", "null"}
_SPACING = re.compile(r"[\s'’]")
# The whole part may be grouped in thousands, or in India's lakhs.
_GROUPED = r"[1-9]\d{0,2}(?:G\d{2,3})*G\d{3}(?:D\d+)?"
_PLAIN = r"(?:\d+|\d*D\d+)(?:[eE][-+]?\d+)?"
_FORMS = {
    decimal: re.compile(f"{_GROUPED}|{_PLAIN}".replace("D", f"[{decimal}]").replace("G", f"[{group}]"))
    for decimal, group in (".,", ",.")
}
_CENTS = re.compile(r"\d{1,9}(?:[.,]\d\d?)?")
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹₩₽₺]|[A-Z]{3})"
_AMOUNT = re.compile(rf"^{_CURRENCY}|{_CURRENCY}$")
_RANGE = re.compile(r"([\d.,\s]+?)\s*([KM]?)\s*[-–]\s*[\d.,\s]+[KM]?")


def unguarded(cell: str) -> str:
    return _GUARD.sub(r"\1", cell) if cell.startswith(("'", "=")) else cell


@lru_cache(1 << 16)
def read_keyword(typed: str) -> Keyword | str:
    """The keyword, or why there is none."""
    keyword = parse(unguarded(typed))
    if problem := fault(keyword.text):
        return f"the keyword {problem}"
    if keyword.text.startswith(("#", "err:")) and _SPREADSHEET_ERROR.fullmatch(keyword.text):
        return "a spreadsheet turned the keyword into an error (import the file as it was downloaded)"
    return keyword


def is_product_target(cell: str, match: str) -> bool:
    if match == "-" and cell in _AUTOMATIC_TARGETS:
        return True
    return cell.endswith(('"', "*")) and bool(_PRODUCT_TARGET.fullmatch(cell))


@lru_cache(1024)
def row_kind(row_type: str, match: str, negative_flag: str, typed_rows: bool) -> RowKind:
    """What the text in a row's keyword column is. With `typed_rows`, its type must say that it is a keyword."""
    if typed_rows and (not mentions(row_type, "keyword") or bare(row_type).endswith(("bid", "label"))):
        return "other"
    if "targeting" in bare(match):
        return "other"
    return "negative" if mentions(row_type + match, "negative") or negative_flag.lower() in _TRUE else "keyword"


def read_list(cell: str) -> list[str]:
    """The keywords in one cell: a JSON array, or texts between commas, semicolons, bars or line breaks."""
    if cell.startswith('["'):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(cell, type=list[str])
    return [item for raw in _LIST_SEPARATOR.split(cell) if (item := raw.strip())]


def storable(text: str, length: int) -> str:
    """With its accents composed, as a Mac may not have, and without NUL, which PostgreSQL cannot store."""
    return unicodedata.normalize("NFC", text[:length]).replace("\x00", "").strip()


class UnclearError(KeykinError):
    """A value can be read in two ways. Whoever knows the file adds its name."""


def read_count(text: str) -> int:
    """A count is whole, so 5.981 and 5,981 are both 5981. An empty cell is 0."""
    if text.isdecimal() and len(text) <= 12:
        return int(text)
    if text.lower() in _NO_VALUE:
        return 0
    if whole := [value for value in _readings(text).values() if value.is_integer()]:
        return int(max(whole))
    raise ValueError(text)


def read_volume(text: str) -> int:
    """Keyword Planner may give a range, such as 1K-10K. Its lower end counts."""
    if not text.isdecimal() and (found := _RANGE.fullmatch(text)):
        return read_count(found[1]) * {"": 1, "K": 1000, "M": 1_000_000}[found[2]]
    return read_count(text)


def read_amount(text: str, decimal: str | None) -> float | None:
    """`decimal` settles only what can be read both ways. An empty cell is None."""
    if _CENTS.fullmatch(text):
        return float(text.replace(",", "."))
    if text.lower() in _NO_VALUE:
        return None
    readings = _readings(text)
    if not readings:
        raise ValueError(text)
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    if decimal is None:
        raise UnclearError(f'"{text}" can be read with either decimal mark. Say which with --decimal . or --decimal ,')
    return readings[decimal]


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that these numbers show to be the decimal one, if they agree."""
    marks = {mark for readings in map(_readings, texts) if len(readings) == 1 for mark in readings}
    return marks.pop() if len(marks) == 1 else None


def _readings(text: str) -> dict[str, float]:
    """The value under each decimal mark that fits."""
    digits = _AMOUNT.sub("", _SPACING.sub("", unicodedata.normalize("NFKC", text)))
    found = {}
    for decimal, form in _FORMS.items():
        if form.fullmatch(digits):
            value = float(digits.replace("," if decimal == "." else ".", "").replace(",", "."))
            if value < _LARGEST:
                found[decimal] = value
    return found
