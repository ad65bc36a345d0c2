"""Read the corpus from the store, and build a model of it."""

import time
from collections.abc import Sequence

from keykin.access.grants import min_advertisers
from keykin.ads.store.ads import read_ads
from keykin.ads.store.performance import read_totals
from keykin.ads.store.queries import read_estimates, read_queries, read_search_terms
from keykin.core.backend import Backend
from keykin.core.progress import Steps, quietly
from keykin.core.records import METHODS
from keykin.core.store.database import Store
from keykin.suggest.corpus import Corpus, gather
from keykin.suggest.graph.options import GraphOptions
from keykin.suggest.methods import BuildOptions, builder
from keykin.suggest.model import Model, ModelInfo, new_version
from keykin.suggest.suggester import open_lexicon


def build_model(
    corpus: Corpus, options: BuildOptions, methods: Sequence[str] = METHODS, steps: Steps = quietly
) -> Model:
    arrays = dict(corpus.arrays(options.min_advertisers))
    for method in methods:
        progress = steps(f"Building {method}")
        arrays |= builder(method)(corpus, arrays, options, progress)
        progress(1)
    info = ModelInfo(
        version=new_version(),
        built=time.time(),
        methods=list(methods),
        ads=len(corpus.owner),
        mined_ads=int(corpus.mined.sum()),
        keywords=len(corpus.keywords),
        shared_keywords=int(corpus.shared(options.min_advertisers).sum()),
        queries=len(corpus.queries),
        min_advertisers=options.min_advertisers,
        weighting=options.graph.weighting,
        similarity=options.graph.similarity,
    )
    # Read-only like mapped arrays, so that compiled code meets one type whether or not the model was saved.
    for array in arrays.values():
        array.setflags(write=False)
    return Model(info, arrays)


def build_options(backend: Backend, graph: GraphOptions | None = None, seed: int = 0) -> BuildOptions:
    settings = backend.settings
    return BuildOptions(
        min_advertisers(backend), graph or GraphOptions(), seed, settings.thesaurus, backend.part(open_lexicon)
    )


def read_corpus(store: Store) -> Corpus:
    return gather(
        read_ads(store), read_queries(store), read_search_terms(store), read_estimates(store), read_totals(store)
    )
