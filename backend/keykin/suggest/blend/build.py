"""Index the ads and queries, and fit the ranking to them."""

import numpy as np

from keykin.core.progress import Progress
from keykin.suggest.blend.index import PREFIX
from keykin.suggest.blend.indexing import make_index
from keykin.suggest.blend.network import Example, built_in, fit
from keykin.suggest.blend.searches import pack_searches
from keykin.suggest.blend.training import MAX_EXAMPLES, MIN_ADS, make_examples
from keykin.suggest.blend.vocabulary import Vocabulary, make_vocabulary
from keykin.suggest.corpus import Corpus
from keykin.suggest.methods import BuildOptions
from keykin.suggest.privacy import is_shared
from keykin.suggest.types import Arrays


def build(corpus: Corpus, _built: Arrays, options: BuildOptions, progress: Progress) -> Arrays:
    vocabulary = make_vocabulary(corpus)
    arrays = dict(vocabulary.arrays())
    progress(0.1)
    arrays |= _network(vocabulary, arrays, options, progress)
    progress(0.8)
    shared = is_shared(corpus.advertiser_counts, options.min_advertisers)
    arrays |= make_index(vocabulary, np.ones(len(vocabulary.owner), bool), shared)
    arrays |= pack_searches(corpus, vocabulary.queries.matrix(len(vocabulary.words)), vocabulary.word_keys)
    return {PREFIX + name: array for name, array in arrays.items()}


def _network(vocabulary: Vocabulary, fixed: Arrays, options: BuildOptions, progress: Progress) -> Arrays:
    """The weights, and whether there were examples enough to trust them for newcomers and for advertisers with ads."""
    random = np.random.default_rng(options.seed)
    examples: list[Example] = []
    telling = np.zeros(2, np.int64)
    for has_ads, example in make_examples(vocabulary, fixed, options.min_advertisers, random):
        examples.append(example)
        telling[int(has_ads)] += example.chosen.any()
        if len(examples) % 500 == 0:
            progress(0.1 + 0.5 * len(examples) / MAX_EXAMPLES)
    fitted = telling >= MIN_ADS // 2
    network = fit(examples, random) if fitted.any() else built_in()
    return {"fitted": fitted} | {f"network.{name}": weights for name, weights in network._asdict().items()}
