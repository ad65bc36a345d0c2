"""What goes into a method and what comes out."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from keykin.core.records import DEFAULT_LIMIT, Language
from keykin.text.keywords import Keyword

Arrays = Mapping[str, NDArray[Any]]
Ids = NDArray[np.int32]


class Rules(msgspec.Struct, omit_defaults=True, frozen=True):
    """An editor's limits on a keyword."""

    max_length: Annotated[int, msgspec.Meta(ge=1)] | None = None
    max_words: Annotated[int, msgspec.Meta(ge=1)] | None = None
    forbidden_symbols: Annotated[str, msgspec.Meta(max_length=200)] = ""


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


class Suggestion(msgspec.Struct, omit_defaults=True, gc=False):
    keyword: str
    score: float
    reason: str
    rank: int = 0
    overlap: int | None = None
    non_obvious: bool = False
    sense: str | None = None
    searches: int | None = None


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
