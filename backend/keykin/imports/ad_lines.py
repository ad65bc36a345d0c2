"""Ads from JSON Lines."""

from collections.abc import Iterator
from typing import Annotated

import msgspec

from keykin.imports.cells import read_keyword, storable
from keykin.imports.files import Source
from keykin.imports.json_lines import read_lines
from keykin.imports.summary import Summary
from keykin.records import MAX_KEYWORDS, MAX_TEXT, MAX_TITLE, AdChange, Name

Items = Annotated[list[object], msgspec.Meta(max_length=MAX_KEYWORDS)]


class AdLine(msgspec.Struct, gc=False):
    id: Name | int
    advertiser: Name | int | None = None
    title: str | None = None
    description: str | None = None
    url: str | None = None
    keywords: Items | None = None
    negatives: Items | None = None


def read_ad_lines(source: Source, advertiser: str, summary: Summary) -> Iterator[AdChange]:
    for number, line in read_lines(source, AdLine, summary):
        keywords: list[str] = []
        negatives: list[str] = []
        for items, found in (line.keywords, keywords), (line.negatives, negatives):
            for item in items or ():
                keyword = read_keyword(item) if isinstance(item, str) else "the keyword is not text"
                if isinstance(keyword, str):
                    summary.skip(source.name, number, keyword, repr(item))
                else:
                    (negatives if keyword.negative else found).append(keyword.text)
        change = AdChange(
            id=str(line.id).strip(),
            advertiser=advertiser if line.advertiser is None else str(line.advertiser).strip() or advertiser,
            # An empty list clears the field; a list of nothing usable does not.
            keywords=keywords if keywords or line.keywords == [] else None,
            title=line.title and storable(line.title, MAX_TITLE),
            description=line.description and storable(line.description, MAX_TEXT),
            url=line.url and storable(line.url, MAX_TEXT),
            negatives=negatives if negatives or line.negatives == [] else None,
        )
        if not change.id:
            summary.skip(source.name, number, "its id is blank")
        elif change != AdChange(change.id, change.advertiser):
            yield change
        elif not (line.keywords or line.negatives):
            summary.skip(source.name, number, 'it has no "keywords", "negatives", "title", "description" or "url"')
