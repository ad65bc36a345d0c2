"""The first paper's method, F_N (its section 3.3): merge neighbourhoods, rank by overlap, then by mean similarity."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from keykin.core.progress import Progress
from keykin.core.records import Language
from keykin.suggest.corpus import Corpus
from keykin.suggest.methods import BuildOptions, Sources
from keykin.suggest.model import MISSING
from keykin.suggest.neighbourhoods import EDGE, PACKED_EDGE
from keykin.suggest.privacy import Viewer
from keykin.suggest.reasons import Wording, usage
from keykin.suggest.types import Arrays, Ranking, Request, Suggestion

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
        if not len(edges):
            return
        edges.view(PACKED_EDGE).sort()
        ids, is_bound = edges["id"], np.ones(len(edges) + 1, bool)
        np.not_equal(ids[1:], ids[:-1], out=is_bound[1:-1])
        bounds = is_bound.nonzero()[0]
        firsts = bounds[:-1]
        overlaps = bounds[1:] - firsts
        means = np.add.reduceat(edges["score"].astype(float), firsts) / overlaps
        # A similarity is at most 1, so one more seed always outweighs it.
        order = (-2.0 * overlaps - means).argsort(kind="stable")

        alone, counts = len(request.keywords) == 1, viewer.advertiser_counts.data
        # Only the first few are read, and a memoryview gives single items fastest.
        id_at, first_of, overlap_of, mean_of = ids.data, firsts.data, overlaps.data, means.data
        for found in order.data:
            keyword, overlap, mean = id_at[first_of[found]], overlap_of[found], int(mean_of[found] * 1e6 + 0.5) / 1e6
            reason = _reason(alone, overlap, counts[keyword], request.language)
            yield Suggestion(keywords[keyword], mean, reason, overlap=overlap)


@lru_cache(maxsize=4096)
def _reason(alone: bool, overlap: int, advertiser_count: int, language: Language) -> str:
    similar = (_SIMILAR_TO_ONLY if alone else _SIMILAR_TO_SOME)[language].format(overlap)
    return f"{similar}, {usage(advertiser_count, language)}"


def build(corpus: Corpus, _built: Arrays, options: BuildOptions, progress: Progress) -> Arrays:
    from keykin.suggest.graph.build import build_graph

    shared = corpus.shared(options.min_advertisers)
    graph = build_graph(corpus.ads[corpus.mined], shared, options.graph, progress)
    edges = np.empty(len(graph.ids), EDGE)
    edges["id"], edges["score"] = graph.ids, graph.scores
    return {"graph.starts": graph.starts, "graph.edges": edges}
