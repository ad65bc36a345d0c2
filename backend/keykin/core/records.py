"""The plain records and limits that pass between subjects."""

import time
from typing import Annotated, Literal, NamedTuple

import msgspec

DEFAULT_ADVERTISER = "default"
# Stands in an `advertiser` column for what is nobody's own.
PUBLIC = ""
MAX_KEYWORDS = 25_000
# A public query that fewer people typed may identify one of them.
MIN_PUBLIC_SEARCHES = 5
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
EventType = Literal["typed", "accepted", "removed", "dismissed", "restored", "offered", "seen", "sense"]
Match = Literal["broad", "phrase", "exact"]
Status = Literal["enabled", "paused", "removed"]
# The liveliest first.
STATUSES: tuple[Status, ...] = "enabled", "paused", "removed"

# In the order in which they are built. Every model has the first.
METHODS = ("synonyms", "legacy", "blend")
DEFAULT_METHOD = "blend"

TOP_RESULTS = 20


class Ad(msgspec.Struct, omit_defaults=True, gc=False):
    """An ad group. Keywords are normalised; negatives are too, and keep their match type as marks."""

    id: str
    advertiser: str
    keywords: list[str]
    title: str = ""
    description: str = ""
    url: str = ""
    negatives: list[str] = []
    status: Status = "enabled"
    # By keyword, where it is known. One keyword can stand in a group under several match types.
    match_types: dict[str, list[Match]] = {}
    # By keyword, for those that are not enabled under any match type.
    statuses: dict[str, Status] = {}
    # Only where more is known of it than its name.
    campaign: "Campaign | None" = None

    @property
    def live_keywords(self) -> list[str]:
        return (
            [keyword for keyword in self.keywords if keyword not in self.statuses] if self.statuses else self.keywords
        )


class Campaign(msgspec.Struct, omit_defaults=True, gc=False):
    """`platform` is google, microsoft or amazon, and `type` the platform's own word, in lower case, where known."""

    name: str
    platform: str = ""
    type: str = ""
    status: Status = "enabled"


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
    status: Status | None = None
    # These two speak only for the keywords that they name.
    match_types: dict[str, list[Match]] | None = None
    statuses: dict[str, Status] | None = None
    # Negatives to take away before any are added.
    dropped_negatives: list[str] | None = None


class Query(NamedTuple):
    """How often a text was searched for, in one advertiser's log or (None) in the public one."""

    text: str
    searches: int
    advertiser: str | None


class Document(msgspec.Struct, frozen=True):
    """A product page or a search result."""

    url: str
    title: str
    snippet: str = ""
    codes: str = ""  # A feed's id, MPN and GTIN: they find the document and are never shown.
    category: str = ""  # The shop's own name for this kind of product.


class Token(NamedTuple):
    key: int
    role: Role
    advertiser: str
    created: float
    expires: float | None
    revoked: float | None

    @property
    def is_staff(self) -> bool:
        return self.role != "advertiser"

    @property
    def is_valid(self) -> bool:
        return self.revoked is None and (self.expires is None or time.time() < self.expires)
