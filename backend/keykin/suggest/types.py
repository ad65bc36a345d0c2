"""What goes into a method and what comes out."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from keykin.core.records import DEFAULT_LIMIT, Language
from keykin.text.keywords import Keyword

Arrays = Mapping[str, NDArray[Any]]
Ids = NDArray[np.int32]
Floats = NDArray[np.float32]

Competition = Literal["low", "medium", "high"]
Sort = Literal["volume", "bid", "competition", "impressions", "clicks", "cost", "conversions", "searches", "theme"]


class Rules(msgspec.Struct, omit_defaults=True, frozen=True):
    """An editor's limits on a keyword."""

    max_length: Annotated[int, msgspec.Meta(ge=1)] | None = None
    max_words: Annotated[int, msgspec.Meta(ge=1)] | None = None
    forbidden_symbols: Annotated[str, msgspec.Meta(max_length=200)] = ""


class OutsideIdea(msgspec.Struct, omit_defaults=True, frozen=True):
    """A normalised keyword from beyond the ads. Each source lists its best first."""

    keyword: str
    source: Literal["page", "completion", "related", "model"]
    # The heading of the page that it stands under.
    theme: str | None = None


class Request(msgspec.Struct, omit_defaults=True, gc=False):
    """The ad so far. Keywords are normalised; the title and description are as written."""

    keywords: list[str]
    title: str = ""
    description: str = ""
    accepted: list[str] = []
    dismissed: list[str] = []
    negatives: list[Keyword] = []
    rules: Rules = Rules()
    limit: int = DEFAULT_LIMIT
    language: Language = "en"
    url: str = ""
    outside: list[OutsideIdea] = []
    sort: Sort | None = None


class MarketFigures(msgspec.Struct, omit_defaults=True, gc=False):
    """Keyword Planner's searches a month and top-of-page bids, from the advertiser's own file or a public one."""

    source: Literal["planner", "public_planner"]
    volume: int | None = None
    low_bid: float | None = None
    high_bid: float | None = None
    competition: Competition | None = None
    currency: str | None = None
    first_day: date | None = None
    last_day: date | None = None


class OwnFigures(msgspec.Struct, omit_defaults=True, gc=False):
    """The advertiser's results, as a search term or else as a keyword. With no days, over all that was imported."""

    source: Literal["search_terms", "keywords"]
    clicks: int
    impressions: int | None = None
    cost: float | None = None
    conversions: float | None = None
    currency: str | None = None
    first_day: date | None = None
    last_day: date | None = None


class Forecast(msgspec.Struct, omit_defaults=True, gc=False):
    """The least and the most to expect in 30 days."""

    basis: Literal["results", "planner"]
    clicks: tuple[float, float]
    cost: tuple[float, float] | None = None
    currency: str | None = None


class Suggestion(msgspec.Struct, omit_defaults=True, gc=False):
    keyword: str
    score: float
    reason: str
    rank: int = 0
    overlap: int | None = None
    non_obvious: bool = False
    sense: str | None = None
    # Its count in a plain query log.
    searches: int | None = None
    source: str | None = None
    theme: str | None = None
    # The ids of the advertiser's other ads that have it, or a close variant.
    already_in: list[str] | None = None
    market: MarketFigures | None = None
    own: OwnFigures | None = None
    forecast: Forecast | None = None


class Meaning(msgspec.Struct):
    """What a method took one of the ad's keywords to mean."""

    keyword: str
    meaning: str


class Ranking(NamedTuple):
    """A method's suggestions, best first and not yet filtered or numbered. Only as many as needed are read."""

    suggestions: Iterable[Suggestion]
    understood: Iterable[Meaning] = ()


class Answer(msgspec.Struct, omit_defaults=True, gc=False):
    suggestions: list[Suggestion]
    reason: str | None = None
    understood: list[Meaning] = []
    iteration: int | None = None
    # Whether outside ideas are on their way, and why some will not come.
    pending: bool = False
    problems: list[str] = []
