"""The arrays that a round searches, made from all the ads or from those of one fold. `index.py` reads them."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from keykin.suggest.blend.index import GIST_STATISTICS, WORD_STATISTICS
from keykin.suggest.blend.vocabulary import Matrix, Vocabulary, incidence, only_columns, pack_rows, starts_of
from keykin.suggest.types import Arrays, Floats, Ids

# An advertiser's n ads count for n ** (1 - CROWDING) ads, so that a large account does not speak for the market.
CROWDING = 0.75
# The share of an ad's length that is taken to be the average: plain cosines favour ads with little to offer.
PIVOT = 0.3
MAX_POSTINGS = 2000

Flags = NDArray[np.bool_]


def make_index(vocabulary: Vocabulary, kept: Flags, shared_keywords: Flags, min_advertisers: int) -> Arrays:
    """Index the kept parts of ads. Only shared keywords and words have statistics, so a score tells on nobody."""
    corpus, owner = vocabulary.corpus, vocabulary.owner[kept]
    gists, text = vocabulary.part_gists[kept], vocabulary.text_words[kept]
    weights = (np.bincount(owner)[owner] ** -CROWDING).astype(np.float32)
    vouching = kept & corpus.vouching(min_advertisers)[vocabulary.source]
    word_advertisers = vocabulary.word_users(vouching).sum(axis=0).astype(np.int32)
    # With one account there is nobody to keep its keywords from, and nobody else who can see them.
    alone = len(np.unique(vocabulary.owner)) == 1
    pooled = np.bincount(vocabulary.keyword_gist, shared_keywords | alone, gists.shape[1]) > 0
    pooled_gists, pooled_words = only_columns(gists, pooled), (word_advertisers >= min_advertisers) | alone
    gist_table = _gist_statistics(pooled_gists, only_columns(vocabulary.text_gists[kept], pooled), owner, weights)
    counts: Matrix = sp.hstack([gists @ vocabulary.gist_words + text, gists], format="csr")
    return {
        "owner": owner,
        "source": vocabulary.source[kept],
        "word_advertisers": word_advertisers,
        "gist_statistics": gist_table,
        "word_statistics": _word_statistics(vocabulary, kept, pooled_words, weights),
        **pack_rows("own_words", vocabulary.word_users(kept)),
        **pack_rows("part_gists", gists),
        **_containing(vocabulary.gist_words, gist_table[GIST_STATISTICS.index("uses")]),
        **_terms(
            counts, np.concatenate([pooled_words, pooled]), pooled_gists, np.diff(text.indptr) > 0, owner, weights
        ),
    }


def _containing(gist_words: Matrix, uses: Floats) -> Arrays:
    """For each word, the pooled gists that have it, the most used first."""
    gists, words = gist_words.nonzero()
    gists, words = gists[uses[gists] > 0], words[uses[gists] > 0]
    order = np.lexsort((-uses[gists], words))
    return {"containing.starts": starts_of(words, gist_words.shape[1]), "containing.ids": gists[order].astype(np.int32)}


def _terms(counts: Matrix, pooled: Flags, pooled_gists: Matrix, has_text: Flags, owner: Ids, weights: Floats) -> Arrays:
    """A term is a word, or a gist numbered after the words. Gives its rarity, its parts and its associations."""
    uses = np.where(pooled, counts.sign().T @ weights, min(1, weights.sum() / 2))
    rarity = np.log((weights.sum() + 1) / (uses + 0.5)).astype(np.float32)
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    is_counted = pooled | (np.arange(len(pooled)) < len(pooled) - pooled_gists.shape[1])
    lengths = np.sqrt(counts.power(2) @ is_counted.astype(np.float32))
    lengths = (1 - PIVOT) * lengths + PIVOT * lengths.sum() / max(np.count_nonzero(lengths), 1)
    counts.data /= lengths.repeat(np.diff(counts.indptr)).clip(1e-6)
    by_term = counts.tocsc()
    parts, strengths = by_term.indices.astype(np.int32), by_term.data
    term = np.arange(counts.shape[1], dtype=np.int32).repeat(np.diff(by_term.indptr))

    # Parts are in the order of their owners, so each owner's parts with a term lie together.
    crowd = _run_lengths(term, owner[parts])
    # A part with one shared keyword and no text could offer others only what found it.
    offers = (np.diff(pooled_gists.indptr) + has_text > 1)[parts]
    order = np.flatnonzero(pooled[term] & offers)
    order = order[np.argsort(term[order] - np.minimum(strengths * crowd**-0.25 / 4, 0.99, dtype=np.float64)[order])]
    order = order[np.arange(len(order)) - starts_of(term[order], counts.shape[1])[term[order]] < MAX_POSTINGS]
    firsts, strongest = starts_of(term[order], counts.shape[1]), parts[order]
    rows = pooled_gists.indptr.astype(np.int64), pooled_gists.indices.astype(np.int32), pooled_gists.shape[1]
    starts, gists, chances = firsts, strongest, strengths[order]
    if len(order):
        from keykin.suggest.blend.associations import associate

        starts, gists, chances = associate(firsts, strongest, crowd[order] ** -CROWDING, *rows)
    return {
        "term_rarity": rarity,
        **_pack_weighted("all_parts", by_term.indptr.astype(np.int64), parts, strengths),
        **_pack_weighted("strongest_parts", firsts, strongest, strengths[order]),
        **_pack_weighted("associations", starts, gists[: starts[-1]].copy(), chances[: starts[-1]].copy()),
    }


def _gist_statistics(gists: Matrix, in_text: Matrix, owner: Ids, weights: Floats) -> Floats:
    """One row for each of GIST_STATISTICS. The last column is empty, and stands for a gist that is not shared."""
    uses, mentions, both = gists.T @ weights, in_text.T @ weights, in_text.multiply(gists).T @ weights
    parts, used = gists.nonzero()
    owned = incidence(owner[parts], used, (int(owner.max(initial=0)) + 1, gists.shape[1]))
    table = {
        "advertisers": np.log1p(owned.sum(axis=0)),
        "uses": np.log1p(uses),
        "share_of_ads": np.sqrt(uses / (weights.sum() + 1)),
        "uses_in_text": np.log1p(mentions),
        "bid_if_in_text": (both + both.sum() / (mentions.sum() + 1)) / (mentions + 1),
        "in_text_if_bid": (both + 0.3) / (uses + 1),
    }
    return np.array([np.append(table[name] * (uses > 0), 0) for name in GIST_STATISTICS], np.float32)


def _word_statistics(vocabulary: Vocabulary, kept: Flags, pooled: Flags, weights: Floats) -> Floats:
    """One row for each of WORD_STATISTICS. The last column stands for a word that is not shared."""
    keywords, count = vocabulary.keywords, len(vocabulary.words)
    text = only_columns(vocabulary.text_words[kept], pooled)
    bid = only_columns(vocabulary.part_gists[kept] @ vocabulary.gist_words, pooled)
    uses = vocabulary.part_keywords[kept].T @ weights
    in_keywords, in_text, both = bid.T @ weights, text.T @ weights, text.multiply(bid).T @ weights
    lengths = np.diff(keywords.starts)
    longer, single = np.flatnonzero(lengths > 1), np.flatnonzero(lengths == 1)
    in_longer = np.bincount(keywords.words, (uses * (lengths > 1)).repeat(lengths), count)
    opens = np.bincount(keywords.words[keywords.starts[longer]], uses[longer], count)
    closes = np.bincount(keywords.words[keywords.starts[longer + 1] - 1], uses[longer], count)
    alone = np.bincount(keywords.words[keywords.starts[single]], uses[single], count)
    in_longer, opens, closes, alone = (counts * pooled for counts in (in_longer, opens, closes, alone))

    def share(part: NDArray[Any], total: NDArray[Any], prior: float) -> NDArray[Any]:
        return np.append((part + prior) / (total + 1), prior)

    table = {
        "rarity": 1 - np.log1p(np.append(in_keywords + in_text - both, 0)) / np.log(weights.sum() + 2),
        "word_uses": np.log1p(np.append(in_keywords, 0)),
        "bid_if_in_text": share(both, in_text, 0.5),
        "opens": share(opens, in_longer, 0.4),
        "closes": share(closes, in_longer, 0.4),
        "alone": share(alone, in_keywords, 0.2),
    }
    return np.array([table[name] for name in WORD_STATISTICS], np.float32)


def _run_lengths(*columns: NDArray[Any]) -> Floats:
    """For each row, how many equal rows stand in a run with it."""
    changes = np.any([np.diff(column, prepend=-1, append=-1) != 0 for column in columns], axis=0)
    lengths = np.diff(np.flatnonzero(changes))
    return lengths.astype(np.float32).repeat(lengths)


def _pack_weighted(name: str, starts: NDArray[np.int64], ids: Ids, weights: Floats) -> Arrays:
    return {f"{name}.starts": starts, f"{name}.ids": ids, f"{name}.weights": weights}
