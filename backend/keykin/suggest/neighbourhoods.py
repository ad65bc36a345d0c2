"""Each keyword's neighbours in the synonymy graph, through the Redis cache."""

from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from keykin.core.cache import Cache
from keykin.suggest.graph.options import NEAREST
from keykin.suggest.model import Model
from keykin.suggest.privacy import Viewer
from keykin.suggest.types import Ids

# Read as one little-endian integer, an edge sorts by its id, and NumPy moves it faster than a record.
EDGE = np.dtype([("score", "<f4"), ("id", "<i4")])
PACKED_EDGE = np.dtype("<i8")
CACHE_SECONDS = 24 * 3600
# A catch-all ad would push everyone else's neighbourhoods out of the cache.
MAX_CACHED_SEEDS = 200


class Neighbourhoods:
    def __init__(self, model: Model, cache: Cache) -> None:
        self._starts = model.arrays["graph.starts"].data
        self._edges = model.arrays["graph.edges"].view(np.uint8).data
        self._cache = cache
        self._prefix = f"keykin:near:{model.info.version}:"

    def of(self, seeds: list[int], viewer: Viewer) -> NDArray[np.void]:
        """For each seed in turn, edges to the nearest 100 that the viewer may see. The cache holds hidden ones too."""
        # A hidden seed is an unknown one: its neighbours would show that somebody uses it.
        seeds = [seed for seed in seeds if viewer.sees[seed]]
        rows = self._cached(seeds) if len(seeds) <= MAX_CACHED_SEEDS else [self._stored(seed) for seed in seeds]
        if len(viewer.own):
            rows = [
                row if viewer.advertiser_counts[seed] else _among(row, viewer.own)
                for seed, row in zip(seeds, rows, strict=True)
            ]
        edges = np.frombuffer(b"".join(rows), EDGE)
        visible = viewer.sees.take(edges["id"]).nonzero()[0]
        firsts = visible.searchsorted([0, *accumulate([len(row) // EDGE.itemsize for row in rows])]).tolist()
        if any(end - first > NEAREST for first, end in pairwise(firsts)):
            visible = np.concatenate([visible[first : min(end, first + NEAREST)] for first, end in pairwise(firsts)])
        return edges.view(PACKED_EDGE).take(visible).view(EDGE)

    def _cached(self, seeds: list[int]) -> list[bytes]:
        keys = [f"{self._prefix}{seed}" for seed in seeds]
        found = self._cache.get_many(keys)
        missing = {key: self._stored(seed) for key, seed, row in zip(keys, seeds, found, strict=True) if row is None}
        self._cache.set_many(missing, CACHE_SECONDS)
        return [missing[key] if row is None else row for key, row in zip(keys, found, strict=True)]

    def _stored(self, seed: int) -> bytes:
        return bytes(self._edges[self._starts[seed] * EDGE.itemsize : self._starts[seed + 1] * EDGE.itemsize])


def _among(row: bytes, own: Ids) -> bytes:
    """A private keyword leads only to the viewer's own: the rest may come from a rival who uses it too."""
    edges = np.frombuffer(row, EDGE)
    return bytes(edges[own.take(own.searchsorted(edges["id"]), mode="clip") == edges["id"]].tobytes())
