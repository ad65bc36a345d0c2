"""Counts and amounts as each country writes them. A text that is neither raises ValueError."""

import re
import unicodedata
from collections.abc import Iterable

from keykin.errors import KeykinError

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
