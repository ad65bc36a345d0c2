"""The plain records that pass between imports, the store and the methods."""

from typing import Annotated, Literal, NamedTuple

import msgspec

DEFAULT_ADVERTISER = "default"
MAX_KEYWORDS = 25_000
# In characters.
MAX_NAME, MAX_TITLE, MAX_TEXT = 500, 1000, 5000
# Suggestions in one round.
DEFAULT_LIMIT, MAX_LIMIT = 20, 500

# PostgreSQL cannot store NUL, so no text that is kept may hold one.
_STORABLE = r"^[^\x00]*$"
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME, pattern=_STORABLE)]
Title = Annotated[str, msgspec.Meta(max_length=MAX_TITLE, pattern=_STORABLE)]
LongText = Annotated[str, msgspec.Meta(max_length=MAX_TEXT, pattern=_STORABLE)]
KeywordList = Annotated[list[str], msgspec.Meta(max_length=MAX_KEYWORDS)]

Language = Literal["en", "pt"]
Role = Literal["advertiser", "support", "admin"]
Trigger = Literal["typed", "requested"]
EventType = Literal["typed", "accepted", "removed", "dismissed", "restored", "offered"]


class Ad(msgspec.Struct, omit_defaults=True, gc=False):
    """An ad group, with its keywords already normalised."""

    id: str
    advertiser: str
    keywords: list[str]
    title: str = ""
    description: str = ""
    url: str = ""
    negatives: list[str] = []


class AdChange(msgspec.Struct, gc=False):
    """What a file or a publish says about an ad. None means that it does not carry that field."""

    id: str
    advertiser: str
    keywords: list[str] | None = None
    title: str | None = None
    description: str | None = None
    url: str | None = None
    negatives: list[str] | None = None
    adds_only: bool = False


class Query(NamedTuple):
    """How often a text was searched for, in one advertiser's log or (None) in the public one."""

    text: str
    searches: int
    advertiser: str | None
