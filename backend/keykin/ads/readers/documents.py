"""Documents to rewrite from: JSON Lines, a product feed, or a shop's export."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from keykin.ads.readers.cells import storable, unguarded
from keykin.ads.readers.layouts import SHOPS
from keykin.ads.readers.tables import Reading, Table
from keykin.ads.store.documents import SHOPIFY_PAGE, WOOCOMMERCE_PAGE
from keykin.core.records import MAX_TEXT, MAX_TITLE, Document, Name

# PostgreSQL cannot index a much longer one.
_MAX_URL = 2000
# A shop's product may have 2,000 variants.
_MAX_CODES = 80_000

_UNSEEN = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|su[bp])\b[^<>]*+>", re.IGNORECASE)
# WooCommerce writes a line break as a backslash and an n.
_BREAK = re.compile(r"</?[a-z][^<>]*+>|\\n", re.IGNORECASE)
_AS_NUMBER = re.compile(r"(\d{8,14}|\d{1,3}(?:[.,\s]\d{3}){3,4})(?:[.,]00?)?")
_SCIENTIFIC = re.compile(r"(\d)[.,](\d+)E\+(\d\d)", re.IGNORECASE)


class DocumentLine(msgspec.Struct, gc=False):
    url: str | None = None
    title: str | None = None
    snippet: str | None = None
    advertiser: Name | int | None = None
    codes: str | list[str] | None = None
    category: object = None
    # Read only to tell a file of ads.
    keywords: object = None


def read_document_lines(reading: Reading) -> Iterator[tuple[str, Document]]:
    """Each with its owner."""
    for number, owner, line in reading.json_lines(DocumentLine):
        if line.keywords is not None and line.snippet is None:
            reading.skip(number, "it is an ad, not a document")
            reading.summary.note("", "`keykin import ads` reads ads.")
            continue
        codes = " ".join(line.codes) if isinstance(line.codes, list) else line.codes or ""
        category = line.category if isinstance(line.category, str) else ""
        if document := _document(
            reading, number, line.url or "", line.title or "", line.snippet or "", category, codes
        ):
            yield owner, document


class _Product(NamedTuple):
    line: int
    owner: str
    # URL, title, snippet and category.
    texts: tuple[str, str, str, str]
    codes: list[str]
    # The names by which a shop's variants refer to it, and for a variant that of its product.
    keys: list[str]
    parent: str


def read_products(table: Table) -> Iterator[tuple[str, Document]]:
    products = _with_variants(table) if table.layout in SHOPS else _products(table)
    for product in products:
        if document := _document(table.reading, product.line, *product.texts, " ".join(product.codes)):
            yield product.owner, document


def _products(table: Table) -> Iterator[_Product]:
    is_shop = table.layout in SHOPS
    category = table.first_of("category", "type" if table.has("handle") else "", "shop_category")
    fields = "url", table.first_of("title", "name"), "description", "summary", category, "handle", "parent_product"
    for line, cells in table.rows(*fields, "id", "sku", "mpn", "gtin"):
        owner, url, title, description, summary, kind, handle, parent, own_id, sku, *more = cells
        # A shop's own id is no code that a customer knows.
        codes = [
            code for cell in ("" if is_shop else own_id, sku, *more) if cell and (code := _code(table, line, cell))
        ]
        snippet = f"{summary} {description}" if table.has("name") and summary != description else description or summary
        kind = kind.partition(", ")[0] if category == "shop_category" else kind
        if is_shop and not url:
            url = f"{SHOPIFY_PAGE}{handle}" if handle else own_id and f"{WOOCOMMERCE_PAGE}{own_id}"
        texts = url, _plain(title), _plain(snippet), kind
        handle = storable(handle, MAX_TITLE).lower()
        keys = [handle] if handle else [f"id:{own_id}", sku]
        yield _Product(line, owner, texts, codes, keys, parent or ("" if title else handle))


def _with_variants(table: Table) -> list[_Product]:
    """A shop lists a product's variants on rows of their own, which add their codes to it."""
    rows = list(_products(table))
    by_key = {(row.owner, key): row for row in reversed(rows) if not row.parent for key in row.keys}
    products = []
    for row in rows:
        # Some exports repeat the title on each variant.
        product = by_key.get((row.owner, row.parent or row.keys[0])) if row.parent or len(row.keys) == 1 else None
        if product and product is not row:
            product.codes.extend(row.codes)
        else:
            products.append(row)
    return products


def _document(reading: Reading, line: int, *parts: str) -> Document | None:
    url, title, snippet, category, codes = parts
    if not (title.strip() or snippet.strip()):
        reading.skip(line, "it has neither a title nor a snippet")
    elif len(url) > _MAX_URL:
        reading.skip(line, f"its URL has more than {_MAX_URL:,} characters")
    else:
        reading.facts.is_used = True
        texts = storable(url, _MAX_URL), storable(title, MAX_TITLE), storable(snippet, MAX_TEXT)
        codes = " ".join(storable(code, MAX_TITLE) for code in codes[:_MAX_CODES].split(" "))
        return Document(*texts, codes, storable(category.rpartition(">")[2].strip(), MAX_TITLE))
    return None


def _plain(text: str) -> str:
    """Without the HTML that shops keep in their descriptions."""
    if not any(sign in text for sign in "<&\\"):
        return " ".join(text[: 2 * MAX_TEXT].split())
    text = _BREAK.sub(" ", _INLINE_TAG.sub("", _UNSEEN.sub(" ", text[: 20 * MAX_TEXT])))
    # Python refuses to read a number of thousands of digits, and no character has one.
    return " ".join(html.unescape(re.sub(r"&#\d{8,}", "", text)).split())


def _code(table: Table, line: int, cell: str) -> str:
    """A spreadsheet writes a long number in groups or as 4.006381333931E+12, and may round it on the way."""
    if found := _AS_NUMBER.fullmatch(cell):
        return "".join(filter(str.isdecimal, found[1]))
    if not (found := _SCIENTIFIC.fullmatch(cell)):
        return unguarded(cell).removeprefix("'")
    shown = found[1] + found[2]
    digits = shown.ljust(int(found[3]) + 1, "0")
    # Zeros at the end are left off. A GTIN's check digit tells them from digits that were lost.
    checks = sum(int(digit) * (1, 3)[at % 2] for at, digit in enumerate(reversed(digits))) % 10 == 0
    if digits == shown or (len(digits) - len(shown) <= 2 and checks):
        return digits
    table.skip(line, "a spreadsheet rounded its code, so the product is kept without it", cell)
    return ""
