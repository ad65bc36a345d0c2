"""Each keyword's neighbours in the synonymy graph, through the Redis cache."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.cache import Cache
from keykin.suggest.graph.options import NEAREST
from keykin.suggest.model import Model
from keykin.suggest.privacy import Viewer
from keykin.suggest.types import Ids

EDGE = np.dtype([("id", "<i4"), ("score", "<f4")])
CACHE_SECONDS = 24 * 3600
# A catch-all ad would push everyone else's neighbourhoods out of the cache.
MAX_CACHED_SEEDS = 200


class Edges(NamedTuple):
    """The seeds' neighbourhoods, one after another, each by falling score."""

    ids: Ids
    scores: NDArray[np.float32]
    # Where each seed's neighbourhood ends.
    ends: NDArray[np.int64]


class Neighbourhoods:
    def __init__(self, model: Model, cache: Cache) -> None:
        self._starts = model.arrays["graph.starts"].data
        self._edges = model.arrays["graph.edges"].view(np.uint8).data
        self._cache = cache
        self._prefix = f"keykin:near:{model.info.version}:"

    def of(self, seeds: list[int], viewer: Viewer) -> Edges:
        """For each seed, the nearest 100 that the viewer may see. The cache holds the hidden ones too."""
        rows = self._cached(seeds) if len(seeds) <= MAX_CACHED_SEEDS else [self._stored(seed) for seed in seeds]
        edges = np.frombuffer(b"".join(rows), EDGE)
        visible = viewer.sees.take(edges["id"]).nonzero()[0]
        bounds = [0]
        for row in rows:
            bounds.append(bounds[-1] + len(row) // EDGE.itemsize)
        firsts = visible.searchsorted(bounds).tolist()
        kept = [visible[first : min(end, first + NEAREST)] for first, end in pairwise(firsts)]
        edges = edges.take(np.concatenate(kept)) if kept else edges
        return Edges(edges["id"], edges["score"], np.add.accumulate([len(row) for row in kept], dtype=np.int64))

    def _cached(self, seeds: list[int]) -> list[bytes]:
        keys = [f"{self._prefix}{seed}" for seed in seeds]
        found = self._cache.get_many(keys)
        missing = {key: self._stored(seed) for key, seed, row in zip(keys, seeds, found, strict=True) if row is None}
        self._cache.set_many(missing, CACHE_SECONDS)
        return [missing[key] if row is None else row for key, row in zip(keys, found, strict=True)]

    def _stored(self, seed: int) -> bytes:
        return bytes(self._edges[self._starts[seed] * EDGE.itemsize : self._starts[seed + 1] * EDGE.itemsize])
