"""From a corpus to a model."""

import time
from collections.abc import Sequence

from keykin.progress import Steps, quietly
from keykin.suggest.corpus import Corpus
from keykin.suggest.methods import BuildOptions, builder
from keykin.suggest.model import Model, ModelInfo, new_version
from keykin.suggest.names import METHODS
from keykin.suggest.privacy import is_shared


def build_model(
    corpus: Corpus, options: BuildOptions, methods: Sequence[str] = METHODS, steps: Steps = quietly
) -> Model:
    arrays = dict(corpus.arrays())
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
        shared_keywords=int(is_shared(corpus.advertiser_counts, options.min_advertisers).sum()),
        queries=len(corpus.queries),
        min_advertisers=options.min_advertisers,
        weighting=options.graph.weighting,
        similarity=options.graph.similarity,
    )
    # Read-only like mapped arrays, so that compiled code meets one type whether or not the model was saved.
    for array in arrays.values():
        array.setflags(write=False)
    return Model(info, arrays)
