"""Keywords and other text as they come out of files."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import msgspec

from keykin.imports.languages import bare, mentions
from keykin.keywords import Keyword, fault, parse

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
