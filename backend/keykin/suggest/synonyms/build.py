"""The synonymy graph of the mined ads, packed as it is cached."""

import numpy as np

from keykin.progress import Progress
from keykin.suggest.corpus import Corpus
from keykin.suggest.graph.build import build_graph
from keykin.suggest.methods import BuildOptions
from keykin.suggest.neighbourhoods import EDGE
from keykin.suggest.privacy import is_shared
from keykin.suggest.types import Arrays


def build(corpus: Corpus, _built: Arrays, options: BuildOptions, progress: Progress) -> Arrays:
    shared = is_shared(corpus.advertiser_counts, options.min_advertisers)
    graph = build_graph(corpus.ads[corpus.mined], shared, options.graph, progress)
    edges = np.empty(len(graph.ids), EDGE)
    edges["id"], edges["score"] = graph.ids, graph.scores
    return {"graph.starts": graph.starts, "graph.edges": edges}
