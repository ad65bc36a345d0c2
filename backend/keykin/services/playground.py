"""Try the methods as an advertiser would see them. Nothing here is logged."""

import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.errors import KeykinError, UnavailableError
from keykin.records import MAX_LIMIT
from keykin.services.backend import Backend
from keykin.services.suggesting import built_suggester, suggest
from keykin.suggest.filters import is_blocked
from keykin.suggest.names import METHODS
from keykin.suggest.strings import MISSING, Strings
from keykin.suggest.types import Answer, Request

MAX_SEEDS = 4
_BEST_DRAWN = 24
_NEAREST_DRAWN = 5


class Trial(NamedTuple):
    answer: Answer
    seconds: float | None


class Neighbourhood(NamedTuple):
    """Seeds first, then their neighbours in the order in which `synonyms` ranks them."""

    keywords: list[str]
    seeds: int
    # Keyword by keyword; 0 where one is not among the other's nearest.
    similarity: NDArray[np.float64]
    # Whether only the viewer sees each keyword.
    private: list[bool]
    # The typed keywords that have no neighbour to draw.
    isolated: list[str]


def compare_methods(backend: Backend, request: Request, advertiser: str) -> dict[str, Trial]:
    """The default method first."""
    suggester = built_suggester(backend)
    trials = {}
    for method in sorted(METHODS, key=lambda method: method != suggester.default_method):
        try:
            # Timed on a second run, or the first method would pay for warming what all of them read.
            suggest(backend, request, advertiser, method)
            started = time.perf_counter()
            trials[method] = Trial(suggest(backend, request, advertiser, method), time.perf_counter() - started)
        except UnavailableError as error:
            trials[method] = Trial(Answer([], str(error)), None)
    return trials


def advertiser_names(backend: Backend, limit: int) -> list[str]:
    names = Strings(built_suggester(backend).sources.model.arrays, "advertisers")
    return sorted(names[number] for number in range(min(limit, len(names))))


def neighbourhood(backend: Backend, typed: list[str], advertiser: str) -> Neighbourhood:
    """The best suggestions, and each seed's nearest, so that a sense which the other seeds outvote is there too."""
    if not 0 < len(typed) <= MAX_SEEDS:
        raise KeykinError(f"Give 1 to {MAX_SEEDS} keywords to draw.")
    suggester, blocked = built_suggester(backend), backend.blocked()
    viewer, known = suggester.privacy.viewer(advertiser), suggester.sources.keywords

    def neighbours(keyword: str) -> dict[str, float]:
        if (number := known.find(keyword)) == MISSING:
            return {}
        edges = suggester.sources.neighbourhoods.of([number], viewer)
        found = zip(map(known.__getitem__, edges["id"].tolist()), edges["score"].tolist(), strict=True)
        return {text: score for text, score in found if text not in typed and not is_blocked(text, blocked)}

    near = {seed: found for seed in typed if (found := neighbours(seed))}
    nearest = {text for found in near.values() for text in list(found)[:_NEAREST_DRAWN]}
    ranked = suggester.suggest("synonyms", Request(typed, limit=MAX_LIMIT), advertiser, blocked).suggestions
    best = _BEST_DRAWN // max(len(near), 1)
    keywords = [*near, *(row.keyword for row in ranked if row.rank <= best or row.keyword in nearest)]
    rows = [neighbours(keyword) for keyword in keywords]
    return Neighbourhood(
        keywords=keywords,
        seeds=len(near),
        similarity=np.array([[row.get(keyword, 0.0) for keyword in keywords] for row in rows]),
        private=[not viewer.advertiser_counts[known.find(keyword)] for keyword in keywords],
        isolated=[seed for seed in typed if seed not in near],
    )
