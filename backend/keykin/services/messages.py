"""What a panel sends during a publishing session, and what it gets back."""

from typing import Annotated, Literal

import msgspec

from keykin.records import EventType, KeywordList, LongText, Name, Title, Trigger
from keykin.services.suggesting import Draft

MAX_EVENTS = 1000

Count = Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]


class Opening(msgspec.Struct):
    """`keywords` are those already in the ad. Only support and admin tokens may choose `method`."""

    keywords: KeywordList = []
    method: str | None = None


class Opened(msgspec.Struct, omit_defaults=True):
    """`code` is what the advertiser reads out to support. Advertisers are not told `method`."""

    code: str
    advertiser: str
    test: bool
    method: str | None = None


class RoundRequest(Draft, kw_only=True, gc=False):
    """A repeated `id` gets the same round again. `accepted` are the keywords that came from suggestions."""

    keywords: KeywordList
    id: Name | None = None
    trigger: Trigger = "requested"


class EventReport(msgspec.Struct):
    """`original` is the rare keyword behind a rewrite. `age_ms` is how long the event waited to be sent."""

    id: Name
    type: EventType
    keyword: Title
    iteration: Count
    rank: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] | None = None
    source: Literal["rewrite"] | None = None
    original: Title | None = None
    age_ms: Annotated[float, msgspec.Meta(ge=0, le=1e11)] = 0


class EventBatch(msgspec.Struct):
    """Stored whole or not at all."""

    events: Annotated[list[EventReport], msgspec.Meta(max_length=MAX_EVENTS)]


class EventsStored(msgspec.Struct):
    """How many of the events were new."""

    stored: int


class Publication(msgspec.Struct):
    """`partial` adds the keywords to the ad and removes none. `confirmed` is false if only a submit was seen."""

    keywords: KeywordList
    id: Name | None = None
    title: Title | None = None
    description: LongText | None = None
    url: LongText | None = None
    negatives: KeywordList | None = None
    confirmed: bool = True
    partial: bool = False


class Published(msgspec.Struct):
    id: str
