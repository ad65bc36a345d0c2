"""The first paper's method, F_N (its section 3.3): merge neighbourhoods, rank by overlap, then by mean similarity."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import repeat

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


class _Remembered(dict[int, str]):
    """Quicker than `lru_cache`, which reorders its entries at each hit. When full, it starts again."""

    def __init__(self, make: Callable[[int], str]) -> None:
        self._make = make

    def __missing__(self, number: int) -> str:
        if len(self) >= 1 << 16:
            self.clear()
        return self.setdefault(number, self._make(number))


class Ranker:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._text_of = _Remembered(sources.keywords.__getitem__).__getitem__

    def rank(self, request: Request, viewer: Viewer) -> Ranking:
        return Ranking(self._ranked(request, viewer))

    def _ranked(self, request: Request, viewer: Viewer) -> Iterator[Suggestion]:
        keywords = self._sources.keywords
        seeds = [seed for seed in map(keywords.find, request.keywords) if seed != MISSING]
        edges = self._sources.neighbourhoods.of(seeds, viewer)
        if not len(edges):
            return iter(())
        edges.view(PACKED_EDGE).sort()
        ids, is_bound = edges["id"], np.ones(len(edges) + 1, bool)
        np.not_equal(ids[1:], ids[:-1], out=is_bound[1:-1])
        bounds = is_bound.nonzero()[0]
        firsts = bounds[:-1]
        overlaps = bounds[1:] - firsts
        means = np.add.reduceat(edges["score"].astype(float), firsts) / overlaps
        # A similarity is at most 1, so one more seed always outweighs it.
        order = (-2.0 * overlaps - means).argsort(kind="stable")

        found, overlap, scores = ids[firsts[order]], overlaps[order].data, np.floor(means[order] * 1e6 + 0.5) / 1e6
        grounds = overlaps[order] << 32 | viewer.advertiser_counts[found]
        # Rows are made only as they are read, and no Python runs for one whose text and reason have been met before.
        reasons = map(_reasons(len(request.keywords) == 1, request.language).__getitem__, grounds.data)
        return map(Suggestion, map(self._text_of, found.data), scores.data, reasons, repeat(0), overlap)


@cache
def _reasons(alone: bool, language: Language) -> _Remembered:
    return _Remembered(partial(_reason, alone, language))


def _reason(alone: bool, language: Language, grounds: int) -> str:
    overlap, advertiser_count = divmod(grounds, 1 << 32)
    similar = (_SIMILAR_TO_ONLY if alone else _SIMILAR_TO_SOME)[language].format(overlap)
    return f"{similar}, {usage(advertiser_count, language)}"


def build(corpus: Corpus, _built: Arrays, options: BuildOptions, progress: Progress) -> Arrays:
    from keykin.suggest.graph.build import build_graph

    shared = corpus.shared(options.min_advertisers)
    graph = build_graph(corpus.ads[corpus.mined], shared, options.graph, progress)
    edges = np.empty(len(graph.ids), EDGE)
    edges["id"], edges["score"] = graph.ids, graph.scores
    return {"graph.starts": graph.starts, "graph.edges": edges}
