"""Section 3.3 of the paper: merge the seeds' neighbourhoods, and rank by overlap, then by mean similarity."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from keykin.records import Language
from keykin.suggest.methods import Sources
from keykin.suggest.privacy import Viewer
from keykin.suggest.reasons import Wording, usage
from keykin.suggest.strings import MISSING
from keykin.suggest.types import Ranking, Request, Suggestion

_SIMILAR_TO_ONLY: Wording = {"en": "similar to your keyword", "pt": "semelhante à sua palavra-chave"}
_SIMILAR_TO_SOME: Wording = {"en": "similar to {} of your keywords", "pt": "semelhante a {} das suas palavras-chave"}


class Ranker:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def rank(self, request: Request, viewer: Viewer) -> Ranking:
        return Ranking(self._ranked(request, viewer))

    def _ranked(self, request: Request, viewer: Viewer) -> Iterator[Suggestion]:
        keywords = self._sources.keywords
        seeds = [seed for seed in map(keywords.find, request.keywords) if seed != MISSING]
        edges = self._sources.neighbourhoods.of(seeds, viewer)
        if not len(edges.ids):
            return
        by_id = edges.ids.argsort(kind="stable")
        ids = edges.ids.take(by_id)
        bounds = np.concatenate(([True], ids[1:] != ids[:-1], [True])).nonzero()[0]
        firsts = bounds[:-1]
        overlaps = bounds[1:] - firsts
        means = np.add.reduceat(edges.scores.take(by_id), firsts, dtype=np.float64) / overlaps
        # A similarity is at most 1, so one more seed always outweighs it.
        order = (-2 * overlaps - means).argsort(kind="stable")

        alone, counts = len(request.keywords) == 1, viewer.advertiser_counts.data
        ranked = ids.take(firsts.take(order)).data, overlaps.take(order).data, means.take(order).round(6).data
        for keyword, overlap, mean in zip(*ranked, strict=True):
            reason = _reason(alone, overlap, counts[keyword], request.language)
            yield Suggestion(keywords[keyword], mean, reason, overlap=overlap)


@lru_cache(maxsize=4096)
def _reason(alone: bool, overlap: int, advertiser_count: int, language: Language) -> str:
    similar = (_SIMILAR_TO_ONLY if alone else _SIMILAR_TO_SOME)[language].format(overlap)
    return f"{similar}, {usage(advertiser_count, language)}"
