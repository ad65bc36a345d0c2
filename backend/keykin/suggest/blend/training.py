"""Examples for the network: ads are withheld from the index, begun anew with a few keywords, and asked for the rest."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from keykin.core.records import DEFAULT_ADVERTISER
from keykin.suggest.blend.candidates import find_pool, shortlist
from keykin.suggest.blend.index import Index
from keykin.suggest.blend.indexing import make_index
from keykin.suggest.blend.network import Example
from keykin.suggest.blend.reading import Reader
from keykin.suggest.blend.sight import Sight, own_sight, public_sight
from keykin.suggest.blend.vocabulary import Vocabulary, incidence
from keykin.suggest.privacy import is_shared
from keykin.suggest.types import Arrays, Request

FOLDS = 5
# With more keywords in all the ads than this, one fold gives examples enough.
MANY_KEYWORDS = 400_000
MIN_ADS, MAX_EXAMPLES, EXAMPLES_PER_AD = 300, 8000, 3
# Most advertisers are withheld whole, as newcomers. These lose one ad in five, so the rest of theirs can help.
RETURNING_SHARE = 0.3
# How an ad begins: the chance of each number of typed keywords, and of having no text yet.
TYPED = {0: 0.06, 1: 0.3, 2: 0.24, 3: 0.2, 5: 0.1, 8: 0.06, 16: 0.04}
WITHOUT_TEXT = 0.2


def make_examples(
    vocabulary: Vocabulary, fixed: Arrays, min_advertisers: int, random: np.random.Generator
) -> Iterator[tuple[bool, Example]]:
    """Each example, with whether its advertiser had other ads to draw on. `fixed` are the vocabulary's arrays."""
    owner, corpus = vocabulary.owner, vocabulary.corpus
    usable = np.diff(vocabulary.part_gists.indptr) > 1
    ad_count = len(np.unique(vocabulary.source[usable]))
    if ad_count < MIN_ADS:
        return
    advertisers = len(corpus.advertisers)
    returning = (random.random(advertisers) < RETURNING_SHARE) | (len(np.unique(owner)) <= FOLDS)
    ad_folds = random.integers(FOLDS, size=len(corpus.owner))[vocabulary.source]
    folds = np.where(returning[owner], ad_folds, random.integers(FOLDS, size=advertisers)[owner])
    used_folds = 1 if corpus.ads.nnz > MANY_KEYWORDS else FOLDS
    wanted = min(MAX_EXAMPLES, EXAMPLES_PER_AD * ad_count) // used_folds
    # A large account gives more examples than a small one, but far fewer than its share of the ads.
    appeal = usable * np.maximum(np.bincount(owner, usable), 1)[owner] ** -0.8

    for fold in np.argsort(-np.bincount(folds, appeal, FOLDS))[:used_folds]:
        withheld = np.flatnonzero((folds == fold) & usable)
        if len(withheld):
            count = min(wanted, FOLDS * EXAMPLES_PER_AD * len(withheld))
            parts = np.sort(random.choice(withheld, count, p=appeal[withheld] / appeal[withheld].sum()))
            yield from _fold_examples(vocabulary, fixed, folds != fold, parts, min_advertisers, random)


def _fold_examples(
    vocabulary: Vocabulary,
    fixed: Arrays,
    kept: NDArray[np.bool_],
    parts: NDArray[np.int64],
    min_advertisers: int,
    random: np.random.Generator,
) -> Iterator[tuple[bool, Example]]:
    corpus = vocabulary.corpus
    rows, keywords = vocabulary.part_keywords[kept].nonzero()
    owned = incidence(vocabulary.owner[kept][rows], keywords, corpus.owned.shape)
    named = np.array([name != DEFAULT_ADVERTISER for name in corpus.advertisers], np.float32)
    shared = is_shared((owned.T @ named).astype(np.int32), min_advertisers)
    arrays = {**fixed, **make_index(vocabulary, kept, shared)}
    for array in arrays.values():
        array.setflags(write=False)
    index = Index(arrays)
    reader, public = Reader(index), public_sight(index, shared)
    for part in parts.tolist():
        advertiser = vocabulary.owner[part]
        own = owned.indices[owned.indptr[advertiser] : owned.indptr[advertiser + 1]]
        sight = own_sight(index, public, advertiser, own) if len(own) else public
        example = _example(vocabulary, part, index, reader, sight, random)
        if len(example.chosen):
            yield bool(len(own)), example


def _example(
    vocabulary: Vocabulary, part: int, index: Index, reader: Reader, sight: Sight, random: np.random.Generator
) -> Example:
    corpus, ad, starts = vocabulary.corpus, vocabulary.source[part], vocabulary.part_keywords.indptr
    keywords = random.permutation(vocabulary.part_keywords.indices[starts[part] : starts[part + 1]])
    title, description = ("", "") if random.random() < WITHOUT_TEXT else (corpus.titles[ad], corpus.descriptions[ad])
    typed = max(min(random.choice(list(TYPED), p=list(TYPED.values())), len(keywords) // 2), not title)
    reading = reader.read(Request([corpus.keywords[k] for k in keywords[:typed]], title, description), sight)
    pool = find_pool(index, reading, sight)
    listed = shortlist(index, reading, sight, pool)
    keys = np.concatenate((pool.phrase_keys, index.gist_keys[listed.gists[len(pool.spans) :]]))
    whole_ad = corpus.ads.indices[corpus.ads.indptr[ad] : corpus.ads.indptr[ad + 1]]
    answers = np.sort(index.gist_keys[index.keyword_gist[whole_ad]])
    return Example(listed.features, answers.take(answers.searchsorted(keys), mode="clip") == keys)
