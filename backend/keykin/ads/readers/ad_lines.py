"""Ads from JSON Lines. Whatever `keykin export ads` writes is read whole."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Annotated, Any
from unicodedata import normalize

import msgspec

from keykin.ads.readers.cells import plain_keyword, read_status
from keykin.ads.readers.groups import MAX_NAMES
from keykin.ads.readers.tables import Reading
from keykin.core.records import MAX_KEYWORDS, MAX_TEXT, MAX_TITLE, STATUSES, AdChange, Campaign, Match, Name, Status
from keykin.text.keywords import Keyword

# An id may be made of a campaign's and a group's names.
Id = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAMES + len(" / "), pattern=r"^[^\x00]*$")]
Items = list[str | float | bool | None]


class CampaignLine(msgspec.Struct):
    name: Id | None = None
    platform: Name | None = None
    type: Name | None = None
    status: str = ""


class AdLine(msgspec.Struct, gc=False):
    id: Id | int
    advertiser: Name | int | None = None
    title: str | None = None
    description: str | None = None
    url: str | None = None
    keywords: Items | None = None
    negatives: Items | None = None
    status: str | int | bool | None = None
    match_types: dict[str, list[Match]] | None = None
    statuses: dict[str, Status] | None = None
    campaign: CampaignLine | str | int | None = None


def read_ad_lines(reading: Reading) -> Iterator[tuple[AdChange, Campaign | None]]:
    read = lru_cache(1 << 18)(plain_keyword)
    for number, owner, line in reading.json_lines(AdLine):
        # Ads grow past the limit by additions, and the operator must be able to move those.
        if reading.owners.confined and max(len(line.keywords or ()), len(line.negatives or ())) > MAX_KEYWORDS:
            reading.skip(number, f"it has more than {MAX_KEYWORDS:,} keywords")
            continue
        keywords: list[Keyword] = []
        negatives: list[Keyword] = []
        for items, found in (line.keywords, keywords), (line.negatives, negatives):
            for item in items or ():
                keyword = read(item) if isinstance(item, str) else "the keyword is not text"
                if isinstance(keyword, str):
                    reading.skip(number, keyword, repr(item))
                else:
                    (negatives if keyword.negative else found).append(keyword)
        texts = [keyword.text for keyword in keywords]
        change = AdChange(
            id=str(line.id),
            advertiser=owner,
            # An empty list clears the field; a list of nothing usable does not.
            keywords=texts if texts or line.keywords == [] else None,
            title=line.title and _kept(line.title, MAX_TITLE),
            description=line.description and _kept(line.description, MAX_TEXT),
            url=line.url and _kept(line.url, MAX_TEXT),
            negatives=[keyword.marked for keyword in negatives] if negatives or line.negatives == [] else None,
            status=read_status(line.status) if isinstance(line.status, str) else None,
            match_types=_by_keyword(line.match_types, read) or _marks(keywords),
        )
        if line.statuses is not None:
            change.statuses = dict.fromkeys(texts, STATUSES[0]) | _by_keyword(line.statuses, read)
        if change != AdChange(change.id, owner):
            yield change, _campaign(line.campaign)
        elif not (line.keywords or line.negatives):
            reading.skip(number, 'it has no "keywords", "negatives", "title", "description" or "url"')


def _kept(text: str, length: int) -> str:
    return normalize("NFC", text[:length]).replace("\x00", "")[:length]


def _by_keyword(given: dict[str, Any] | None, read: Callable[[str], Keyword | str]) -> dict[str, Any]:
    pairs = ((read(typed), value) for typed, value in given.items()) if given else ()
    return {keyword.text: value for keyword, value in pairs if not isinstance(keyword, str)}


def _marks(keywords: list[Keyword]) -> dict[str, list[Match]] | None:
    """Beside keywords with marks, one without is broad."""
    if {keyword.match for keyword in keywords} <= {"broad"}:
        return None
    found: dict[str, set[Match]] = defaultdict(set)
    for keyword in keywords:
        found[keyword.text].add(keyword.match)
    return {text: sorted(types) for text, types in found.items()}


def _campaign(given: CampaignLine | str | int | None) -> Campaign | None:
    if isinstance(given, CampaignLine) and given.name:
        return Campaign(given.name, given.platform or "", given.type or "", read_status(given.status) or "enabled")
    return None
