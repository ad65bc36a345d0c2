"""The one place that decides which keywords and queries an advertiser may see."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.core.records import MIN_PUBLIC_SEARCHES
from keykin.suggest.model import MISSING, Strings
from keykin.suggest.types import Arrays, Ids


class Viewer(NamedTuple):
    """One advertiser's view of a model. The arrays are read-only, with one entry a keyword or a query."""

    # The advertiser's number in the model, or MISSING for a newcomer.
    advertiser: int
    sees: NDArray[np.bool_]
    # How many advertisers use a keyword; 0 unless it is shared, as a smaller count would tell on the others.
    advertiser_counts: Ids
    # How often a query was searched for, as far as this advertiser may know; 0 where it is hidden.
    searches: NDArray[np.int64]


def is_shared(advertiser_counts: Ids, min_advertisers: int) -> NDArray[np.bool_]:
    return advertiser_counts >= min_advertisers


class Privacy:
    def __init__(self, arrays: Arrays, min_advertisers: int) -> None:
        self._arrays = arrays
        self._advertisers = Strings(arrays, "advertisers")
        counts, public = arrays["advertiser_counts"], arrays["public_searches"]
        shared = is_shared(counts, min_advertisers)
        self._newcomer = _frozen(Viewer(MISSING, shared, counts * shared, public * (public >= MIN_PUBLIC_SEARCHES)))
        self.viewer = lru_cache(maxsize=32)(self._viewer)

    def _viewer(self, name: str) -> Viewer:
        """What everyone sees, and the advertiser's own keywords and queries."""
        advertiser = self._advertisers.find(name)
        if advertiser == MISSING:
            return self._newcomer
        sees, searches = self._newcomer.sees.copy(), self._newcomer.searches
        sees[self._row("owned", "ids", advertiser)] = True
        if len(own_queries := self._row("own_searches", "ids", advertiser)):
            searches = searches.copy()
            # The public log may already include the advertiser's own searches, so the two are not added.
            searches[own_queries] = np.maximum(searches[own_queries], self._row("own_searches", "counts", advertiser))
        return _frozen(Viewer(advertiser, sees, self._newcomer.advertiser_counts, searches))

    def _row(self, matrix: str, part: str, row: int) -> NDArray[np.int64]:
        start, end = self._arrays[f"{matrix}.starts"][row : row + 2]
        return self._arrays[f"{matrix}.{part}"][start:end]


def _frozen(viewer: Viewer) -> Viewer:
    for array in viewer[1:]:
        array.setflags(write=False)
    return viewer
