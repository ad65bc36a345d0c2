"""The arrays that a round searches, made from all the ads or from those of one fold. `index.py` reads them."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.blend.associations import associate
from keykin.suggest.blend.compiled import Floats
from keykin.suggest.blend.statistics import gist_statistics, word_statistics
from keykin.suggest.blend.vocabulary import Matrix, Vocabulary, only_columns, pack_rows, starts_of
from keykin.suggest.types import Arrays, Ids

# An advertiser's n ads count for n ** (1 - CROWDING) ads, so that a large account does not speak for the market.
CROWDING = 0.75
# The share of an ad's length that is taken to be the average: plain cosines favour ads with little to offer.
PIVOT = 0.3
MAX_POSTINGS = 3000


def make_index(vocabulary: Vocabulary, kept: NDArray[np.bool_], shared: NDArray[np.bool_]) -> Arrays:
    """Index the kept parts of ads. `shared` marks the keywords that everyone may see."""
    owner, gists, text = vocabulary.owner[kept], vocabulary.part_gists[kept], vocabulary.text_words[kept]
    weights = (np.bincount(owner)[owner] ** -CROWDING).astype(np.float32)
    # With one account there is nobody to keep its keywords from, and nobody else who can see them.
    pooled_keywords = shared | (len(np.unique(vocabulary.owner)) == 1)
    pooled = np.bincount(vocabulary.keyword_gist, pooled_keywords, gists.shape[1]) > 0
    pooled_gists = only_columns(gists, pooled)
    pooled_words = vocabulary.gist_words.T @ pooled > 0
    gist_table = gist_statistics(pooled_gists, only_columns(vocabulary.text_gists[kept], pooled), owner, weights)
    return {
        "owner": owner,
        "gist_statistics": gist_table,
        "word_statistics": word_statistics(vocabulary, kept, pooled_words, weights),
        **pack_rows("ad_gists", gists),
        **_containing(vocabulary.gist_words, gist_table["uses"]),
        **_terms(_term_counts(gists, pooled_gists, text, vocabulary.gist_words), pooled_gists, owner, weights),
    }


def _containing(gist_words: Matrix, uses: Floats) -> Arrays:
    """For each word, the gists that have it, the most used first."""
    gists, words = gist_words.nonzero()
    order = np.lexsort((-uses[gists], words))
    return {"containing.starts": starts_of(words, gist_words.shape[1]), "containing.ids": gists[order].astype(np.int32)}


def _term_counts(gists: Matrix, pooled_gists: Matrix, text: Matrix, gist_words: Matrix) -> Matrix:
    """A term is a word, or a gist numbered after the words. Typing a secret keyword finds no more than its words."""
    counts: Matrix = sp.hstack([gists @ gist_words + text, pooled_gists], format="csr")
    # An ad of one keyword and no text could suggest only what found it.
    counts.data *= ((np.diff(gists.indptr) > 1) | (np.diff(text.indptr) > 0)).repeat(np.diff(counts.indptr))
    counts.eliminate_zeros()
    return counts


def _terms(counts: Matrix, pooled_gists: Matrix, owner: Ids, weights: Floats) -> Arrays:
    """Each term's rarity, its ads in two orders, and its associations."""
    rarity = np.log((weights.sum() + 1) / (counts.sign().T @ weights + 0.5)).astype(np.float32)
    rarity[len(rarity) - pooled_gists.shape[1] :] *= pooled_gists.sum(axis=0) > 0
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    lengths = (1 - PIVOT) * lengths + PIVOT * lengths.sum() / max(np.count_nonzero(lengths), 1)
    counts.data /= lengths.repeat(np.diff(counts.indptr))
    by_term = counts.tocsc()
    ads, strengths = by_term.indices.astype(np.int32), by_term.data
    term = np.arange(counts.shape[1], dtype=np.int32).repeat(np.diff(by_term.indptr))

    # Ads are in the order of their owners, so each owner's ads with a term lie together.
    crowd = _run_lengths(term, owner[ads])
    order = np.argsort(term - np.minimum(strengths * crowd**-0.25 / 4, 0.99, dtype=np.float64))
    order = order[np.arange(len(term)) - by_term.indptr[term] < MAX_POSTINGS]
    firsts, strongest = starts_of(term[order], counts.shape[1]), ads[order]
    pooled = pooled_gists.indptr.astype(np.int64), pooled_gists.indices.astype(np.int32), pooled_gists.shape[1]
    starts, gists, chances = associate(firsts, strongest, crowd[order] ** -CROWDING, *pooled)
    return {
        "term_rarity": rarity,
        **_pack_weighted("all_ads", by_term.indptr.astype(np.int64), ads, strengths),
        **_pack_weighted("strongest_ads", firsts, strongest, strengths[order]),
        **_pack_weighted("associations", starts, gists[: starts[-1]].copy(), chances[: starts[-1]].copy()),
    }


def _run_lengths(*columns: NDArray[Any]) -> Floats:
    """For each row, how many equal rows stand in a run with it."""
    changes = np.any([np.diff(column, prepend=-1, append=-1) != 0 for column in columns], axis=0)
    lengths = np.diff(np.flatnonzero(changes))
    return lengths.astype(np.float32).repeat(lengths)


def _pack_weighted(name: str, starts: NDArray[np.int64], ids: Ids, weights: Floats) -> Arrays:
    return {f"{name}.starts": starts, f"{name}.ids": ids, f"{name}.weights": weights}
