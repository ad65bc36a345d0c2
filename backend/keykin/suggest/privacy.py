"""The one place that decides which keywords and queries an advertiser may see."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from keykin.core.records import DEFAULT_ADVERTISER, MIN_PUBLIC_SEARCHES
from keykin.suggest.model import MISSING, Strings
from keykin.suggest.types import Arrays, Ids


@dataclass(frozen=True, eq=False)
class Viewer:
    """One advertiser's view of a model. The first three arrays have one entry a keyword or a query."""

    # The advertiser's number in the model, or MISSING for a newcomer.
    advertiser: int
    sees: NDArray[np.bool_]
    # How many other advertisers use a keyword; 0 unless there are enough, as a smaller count would tell on them.
    advertiser_counts: Ids
    # How often a query was searched for, as far as this advertiser may know; 0 where it is hidden.
    searches: NDArray[np.int64]
    own: Ids
    # Whether their own use counts towards sharing with others.
    is_named: bool
    min_advertisers: int


def view_of_keywords(counts: Ids, min_advertisers: int, own: Ids, counted: Ids) -> tuple[NDArray[np.bool_], Ids]:
    """A viewer's `sees` and `advertiser_counts`. Their own use is taken out, or using a guess would test it."""
    others = counts.copy()
    others[counted] -= 1
    sees = others >= min_advertisers
    others *= sees
    sees[own] = True
    return sees, others


class Privacy:
    def __init__(self, arrays: Arrays, min_advertisers: int) -> None:
        self._arrays, self._min_advertisers = arrays, min_advertisers
        self._advertisers = Strings(arrays, "advertisers")
        self._public = arrays["public_searches"] * (arrays["public_searches"] >= MIN_PUBLIC_SEARCHES)
        self._by_number = lru_cache(maxsize=64)(self._viewer)

    def viewer(self, name: str) -> Viewer:
        """What enough others use, and the advertiser's own keywords and queries."""
        return self._by_number(self._advertisers.find(name))

    def _viewer(self, advertiser: int) -> Viewer:
        own, counted, own_queries = (
            self._row(matrix, "ids", advertiser) for matrix in ("owned", "vouched", "own_searches")
        )
        searches = self._public
        if len(own_queries):
            searches = searches.copy()
            # The public log may already include the advertiser's own searches, so the two are not added.
            searches[own_queries] = np.maximum(searches[own_queries], self._row("own_searches", "counts", advertiser))
        sees, others = view_of_keywords(self._arrays["advertiser_counts"], self._min_advertisers, own, counted)
        is_named = advertiser != MISSING and self._advertisers[advertiser] != DEFAULT_ADVERTISER
        return Viewer(advertiser, sees, others, searches, own, is_named, self._min_advertisers)

    def _row(self, matrix: str, part: str, row: int) -> Ids:
        start, end = (0, 0) if row == MISSING else self._arrays[f"{matrix}.starts"][row : row + 2]
        return self._arrays[f"{matrix}.{part}"][start:end]
