"""Keywords, counts and amounts as they come out of files."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Literal

import msgspec

from keykin.ads.readers.languages import bare, mentions, which_of
from keykin.ads.readers.summary import UnclearError
from keykin.core.records import Match, Status
from keykin.text.keywords import MAX_LENGTH, Keyword, fault, parse

RowKind = Literal["keyword", "negative", "other"]

# What Excel, Sheets and LibreOffice leave, in each language, where they took "+red +shoes" for a formula.
_SPREADSHEET_ERROR = re.compile(
    r"#[¿¡]?(?:name|nome?|nombre|ref|bezug|value|valor|valeur|wert|div/0|num|zahl|null|error|spill)[?!]"
    r"|#n/[ad]|#nv|err:\d{3}"
)
_PLAIN_KEYWORD = re.compile(r"[a-z0-9]++(?: [a-z0-9]++)*+").fullmatch
_PRODUCT_TARGET = re.compile(r'\*|[a-z-]+=".*"')
_AUTOMATIC_TARGETS = {"close-match", "loose-match", "substitutes", "complements"}
# An apostrophe or ="..." keeps text from a spreadsheet's formulas, and = is what it puts before a leading sign.
_GUARD = re.compile(r"""^(?:'(?=[-=+@])|=(?=[-+])|="(.*)"$)""")
_LIST_SEPARATOR = re.compile(r"[,;|\r\n]")
_TRUE = {
    *("true", "yes", "y", "x", "1", "1.0", "negative", "ja", "oui", "sí", "sì", "si", "sim"),
    *("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"),
}
_FALSE = {
    *("false", "no", "0.0", "--", "none", "nan", "positive", "nein", "non", "não", "nee"),
    *("falsch", "faux", "falso", "onwaar"),
}
# French calls a phrase match "expression exacte".
_MATCHES: tuple[Match, ...] = "phrase", "exact", "broad"
_HALTED: tuple[Status, ...] = "paused", "removed"

_LARGEST, _LONGEST_NUMBER = 10**12, 60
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
_MICROS = re.compile(r"-?\d[\d.,]{0,30}(?:[eE]\+?\d\d?)?")
_GROUPING = re.compile(r"[.,](?=\d{3}(?!\d))")
_AMOUNT = re.compile(rf"^{_CURRENCY}|{_CURRENCY}$")
_RANGE = re.compile(r"(\d[\d.,\s]*+)([KM]?)(?:\s*[-–][\d.,\s]+[KM]?)?", re.IGNORECASE)
# A credit, as in -1.50, $-1.50 or (1.50).
_CREDIT = re.compile(r"(\D{0,4})[-−](.+)|\(()(.+)\)")
_SYMBOLS = {"€": "EUR", "£": "GBP", "R$": "BRL", "₹": "INR", "US$": "USD"}


def unguarded(cell: str) -> str:
    return _GUARD.sub(r"\1", cell) if cell.startswith(("'", "=")) else cell


def read_keyword(typed: str) -> Keyword | str:
    """The keyword in a cell, or why there is none."""
    # Most are already as they should be, and this runs for each of millions of rows.
    if len(typed) <= MAX_LENGTH and _PLAIN_KEYWORD(typed):
        return tuple.__new__(Keyword, (typed, False, "broad"))
    return _marked_keyword(typed)


@lru_cache(1 << 16)
def _marked_keyword(typed: str) -> Keyword | str:
    keyword = plain_keyword(unguarded(typed))
    if (
        not isinstance(keyword, str)
        and keyword.text.startswith(("#", "err:"))
        and _SPREADSHEET_ERROR.fullmatch(keyword.text)
    ):
        return "a spreadsheet turned the keyword into an error (import the file as it was downloaded)"
    return keyword


def plain_keyword(typed: str) -> Keyword | str:
    """The same for text that no spreadsheet has touched."""
    if len(typed) > 4 * MAX_LENGTH:
        return f"the keyword is longer than {MAX_LENGTH} characters"
    keyword = parse(typed)
    return f"the keyword {problem}" if (problem := fault(keyword.text)) else keyword


def is_product_target(cell: str, match: str) -> bool:
    if match == "-" and cell in _AUTOMATIC_TARGETS:
        return True
    return cell[-1] in '"*' and bool(_PRODUCT_TARGET.fullmatch(cell))


@lru_cache(1024)
def row_kind(row_type: str, match: str, negative_flag: str, typed_rows: bool) -> RowKind:
    """What the text in a row's keyword column is. With `typed_rows`, its type must say that it is a keyword."""
    if typed_rows and (not mentions(row_type, "keyword") or bare(row_type).endswith(("bid", "label"))):
        return "other"
    if "targeting" in bare(match):
        return "other"
    return "negative" if mentions(row_type + match, "negative") or negative_flag.lower() in _TRUE else "keyword"


def is_flag(cell: str) -> bool:
    return cell.lower() in _TRUE or cell.lower() in _FALSE or cell.lower() in _NO_VALUE


@lru_cache(256)
def read_match(cell: str) -> Match | None:
    return next((match for match in _MATCHES if mentions(cell, match)), None)


def read_status(cell: str) -> Status | None:
    status: Status | None = which_of(cell, "enabled", "paused", "removed")
    return status


@lru_cache(1024)
def read_statuses(own: str, status: str, serving: str, group: str, campaign: str) -> tuple[Status | None, ...]:
    """Of the row, its group and its campaign. A report may tell the last two only as why a keyword does not serve."""
    found = [read_status(own) or read_status(status), read_status(group), read_status(campaign)]
    if which_of(status, "serving") or which_of(own, "serving"):
        return tuple(known or "enabled" for known in found)
    for reason in _LIST_SEPARATOR.split(f"{status};{serving}"[:500]):
        state = next((state for state in _HALTED if mentions(reason, state)), None)
        level = 2 if mentions(reason, "campaign") else 1 if mentions(reason, "group") else 0
        if level and state:
            found[level] = found[level] or state
    return tuple(found)


def read_list(cell: str) -> list[str]:
    """The keywords in one cell: a JSON array, or texts between commas, semicolons, bars or line breaks."""
    if cell.startswith('["'):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(cell, type=list[str])
    if cell.startswith("['") and cell.endswith("']"):
        return cell[2:-2].split("', '")
    return [item for raw in _LIST_SEPARATOR.split(cell) if (item := raw.strip())]


def storable(text: str, length: int) -> str:
    """With its accents composed, as a Mac may not have, and without NUL, which PostgreSQL cannot store."""
    return unicodedata.normalize("NFC", text[:length]).replace("\x00", "").strip()


def read_count(text: str) -> int:
    """A count is whole, so 5.981 and 5,981 are both 5981. An empty cell is 0."""
    if text.isdecimal() and len(text) <= 12:
        return int(text)
    if text.lower() in _NO_VALUE:
        return 0
    if whole := [value for value in _readings(text).values() if value.is_integer()]:
        return int(max(whole))
    raise ValueError(text)


def read_volume(text: str) -> int | None:
    """None where it is unknown. Keyword Planner may give 1.5K, or a range such as 1K-10K, whose lower end counts."""
    if text.lower() in _NO_VALUE:
        return None
    if text.isdecimal() or len(text) > _LONGEST_NUMBER or not (found := _RANGE.fullmatch(text)):
        return read_count(text)
    if not found[2]:
        return read_count(found[1].strip())
    return round(float(found[1].replace(",", ".")) * {"K": 1000, "M": 1_000_000}[found[2].upper()])


def read_amount(text: str, decimal: str | None) -> float | None:
    """`decimal` settles only what can be read both ways. An empty cell is None."""
    if _CENTS.fullmatch(text):
        return float(text.replace(",", "."))
    if text.lower() in _NO_VALUE:
        return None
    credit = _CREDIT.fullmatch(text)
    sign, readings = (-1, _readings("".join(credit.groups("")))) if credit else (1, _readings(text))
    if not readings:
        raise ValueError(text)
    if len(set(readings.values())) == 1:
        return sign * readings.popitem()[1]
    if decimal is None:
        raise UnclearError(
            f'"{text}" can be read with either decimal mark.', "Say which: --decimal . or --decimal ,", "decimal"
        )
    return sign * readings[decimal]


def read_micros(text: str) -> float | None:
    """Google's API gives money in millionths."""
    if text.lower() in _NO_VALUE:
        return None
    if not _MICROS.fullmatch(text):
        raise ValueError(text)
    return float(text if "e" in text.lower() else _GROUPING.sub("", text).replace(",", ".")) / 1e6


@lru_cache(256)
def read_currency(text: str) -> str:
    """The code for a cell such as USD or €. A bare $ does not tell."""
    return _SYMBOLS.get(text, text.upper() if len(text) == 3 and text.isalpha() else "")


def stated_currency(column: str, amounts: Iterable[str]) -> str:
    """From a column's name, such as Cost (USD), or else from its amounts, such as 3,50 €."""
    signs = (found[0] for text in amounts if _readings(text) and (found := _AMOUNT.search(text.strip())))
    named = re.findall(rf"[(\[]({_CURRENCY})[)\]]", column)
    return next(filter(None, map(read_currency, chain(named, signs))), "")


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that these numbers show to be the decimal one, if they agree."""
    marks = {mark for readings in map(_readings, texts) if len(readings) == 1 for mark in readings}
    return marks.pop() if len(marks) == 1 else None


def _readings(text: str) -> dict[str, float]:
    """The value under each decimal mark that fits."""
    if len(text) > _LONGEST_NUMBER:
        return {}
    digits = _AMOUNT.sub("", _SPACING.sub("", unicodedata.normalize("NFKC", text)))
    found = {}
    for decimal, form in _FORMS.items():
        if form.fullmatch(digits):
            value = float(digits.replace("," if decimal == "." else ".", "").replace(",", "."))
            if value < _LARGEST:
                found[decimal] = value
    return found
