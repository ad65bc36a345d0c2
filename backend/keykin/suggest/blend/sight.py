"""A viewer's visible keywords, restated as gists and words. It adds no rule to the one in `privacy`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.index import Index, Rows
from keykin.suggest.model import MISSING
from keykin.suggest.privacy import Viewer
from keykin.suggest.types import Arrays

# Others' ads are evidence only for what is SHARED: that they use one's OWN keyword too is their secret.
HIDDEN, OWN, SHARED = range(3)
MAX_CACHED = 32

Levels = NDArray[np.uint8]


class Sight(NamedTuple):
    gists: Levels
    words: Levels
    # The viewer's own ads in the index.
    own_ads: range


class Sights:
    """Each viewer's sight. What all of them share is worked out once, so that one who is not cached costs little."""

    def __init__(self, index: Index, model: Arrays) -> None:
        self._index = index
        self._owned = Rows(model["owned.starts"], model["owned.ids"])
        self._public: Sight | None = None
        self._cached: dict[int, Sight] = {}

    def of(self, viewer: Viewer) -> Sight:
        if self._public is None:
            self._public = public_sight(self._index, viewer.sees & (viewer.advertiser_counts > 0))
        if viewer.advertiser == MISSING:
            return self._public
        if (sight := self._cached.get(viewer.advertiser)) is None:
            own = self._owned.entries(np.array([viewer.advertiser]))
            sight = own_sight(self._index, self._public, viewer.advertiser, own[viewer.sees[own]])
            self._cached = {**(self._cached if len(self._cached) < MAX_CACHED else {}), viewer.advertiser: sight}
        return sight


def public_sight(index: Index, shared: NDArray[np.bool_]) -> Sight:
    nothing = Sight(np.zeros(len(index.gist_keys), np.uint8), np.zeros(index.word_count, np.uint8), range(0))
    return _widened(index, nothing, np.flatnonzero(shared), SHARED)


def own_sight(index: Index, public: Sight, advertiser: int, keywords: NDArray[np.integer]) -> Sight:
    own_ads = range(*index.owner.searchsorted(np.array([advertiser, advertiser + 1], np.int32)))
    return _widened(index, public, keywords, OWN)._replace(own_ads=own_ads)


def _widened(index: Index, sight: Sight, keywords: NDArray[np.integer], level: int) -> Sight:
    gists = index.keyword_gist[keywords]
    words = index.gist_words.entries(gists)
    wider = Sight(sight.gists.copy(), sight.words.copy(), sight.own_ads)
    wider.gists[gists] = np.maximum(wider.gists[gists], level)
    wider.words[words] = np.maximum(wider.words[words], level)
    return wider
