"""The choices that a graph build offers. Light to import, so that the command line can list them."""

from dataclasses import dataclass
from typing import Literal

NEAREST = 100

Weighting = Literal["mi", "tfidf", "llr"]
Similarity = Literal["cosine", "jensen-shannon"]


@dataclass(frozen=True)
class GraphOptions:
    weighting: Weighting = "mi"
    similarity: Similarity = "cosine"  # Jensen-Shannon compares normalised counts, so it takes no weighting
    scheduler: str | None = None  # address of a Dask scheduler; None computes on this machine's cores
