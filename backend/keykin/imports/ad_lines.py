"""Ads from JSON Lines."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from keykin.errors import KeykinError
from keykin.keywords import fault, parse
from keykin.records import AdChange, LongText, Name, Title


class AdLine(msgspec.Struct):
    id: Name | int
    advertiser: Name | None = None
    title: Title | None = None
    description: LongText | None = None
    url: LongText | None = None
    keywords: list[object] | None = None
    negatives: list[object] | None = None


def read_ad_lines(path: Path, advertiser: str, skipped: list[str]) -> Iterator[AdChange]:
    """Each usable ad. What is not usable is described in `skipped`."""
    decoder = msgspec.json.Decoder(AdLine)
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        yield _change(decoder.decode(line), advertiser, f"{path.name} line {number}", skipped)
                except msgspec.DecodeError as error:
                    skipped.append(f"{path.name} line {number}: {error}")
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise KeykinError(f"{path.name} cannot be read ({error}). Nothing was imported.") from error


def _change(line: AdLine, advertiser: str, place: str, skipped: list[str]) -> AdChange:
    keywords: list[str] = []
    negatives: list[str] = []
    for typed_list, found in (line.keywords, keywords), (line.negatives, negatives):
        for typed in typed_list or []:
            keyword = parse(typed) if isinstance(typed, str) else None
            if keyword is None or fault(keyword.text):
                skipped.append(
                    f"{place}: the keyword {typed!r:.80} {fault(keyword.text) if keyword else 'is not text'}"
                )
            else:
                (negatives if keyword.negative else found).append(keyword.text)
    return AdChange(
        id=str(line.id),
        advertiser=line.advertiser or advertiser,
        keywords=None if line.keywords is None else keywords,
        title=line.title,
        description=line.description,
        url=line.url,
        negatives=negatives if negatives or line.negatives is not None else None,
    )
