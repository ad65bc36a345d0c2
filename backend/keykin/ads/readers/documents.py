"""Documents to rewrite from: JSON Lines, or a product feed with Google Merchant's columns."""

from collections.abc import Iterator

import msgspec

from keykin.ads.readers.cells import storable, unguarded
from keykin.ads.readers.files import Source, read_lines
from keykin.ads.readers.summary import Summary
from keykin.ads.readers.tables import Options, read_tables
from keykin.core.records import MAX_NAME, MAX_TEXT, MAX_TITLE, Document, Name

# PostgreSQL cannot index a much longer one.
_MAX_URL = 2000


class DocumentLine(msgspec.Struct, gc=False):
    url: str | None = None
    title: str | None = None
    snippet: str | None = None
    advertiser: Name | int | None = None
    # Read only to tell a file of ads.
    keywords: object = None


def read_documents(
    source: Source, advertiser: str | None, options: Options, summary: Summary
) -> Iterator[tuple[str | None, Document]]:
    """Each with its owner: the one that the file names, else `advertiser`. With None, all are public."""
    for where, line, (owner, url, title, snippet, category, *codes) in _rows(source, options, summary):
        if not (title.strip() or snippet.strip()):
            summary.skip(where, line, "it has neither a title nor a snippet")
        elif len(url) > _MAX_URL:
            summary.skip(where, line, f"its URL has more than {_MAX_URL:,} characters")
        else:
            yield (
                advertiser and (storable(unguarded(owner), MAX_NAME) or advertiser),
                Document(
                    url=storable(url, _MAX_URL),
                    title=storable(title, MAX_TITLE),
                    snippet=storable(snippet, MAX_TEXT),
                    codes=storable(" ".join(map(unguarded, filter(None, codes))), MAX_TITLE),
                    category=storable(category.rpartition(">")[2].strip(), MAX_TITLE),
                ),
            )


def _rows(source: Source, options: Options, summary: Summary) -> Iterator[tuple[str, int, list[str]]]:
    if source.is_json():
        for number, line in read_lines(source, DocumentLine, summary):
            if line.keywords is not None and line.snippet is None:
                summary.skip(source.name, number, "it is an ad, which `keykin import ads` reads")
                continue
            owner = "" if line.advertiser is None else str(line.advertiser)
            yield source.name, number, [owner, line.url or "", line.title or "", line.snippet or "", ""]
        return
    for table in read_tables(source, "documents", options, summary):
        for number, cells in table.rows("advertiser", "url", "title", "description", "category", "id", "mpn", "gtin"):
            yield table.name, number, cells
