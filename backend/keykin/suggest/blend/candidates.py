"""From an ad to its candidates and their features. Training and serving both come through here."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.compiled import Floats, Keys, Records, as_matrix
from keykin.suggest.blend.evidence import EVIDENCE, gather
from keykin.suggest.blend.index import GIST_STATISTICS, Index
from keykin.suggest.blend.overlap import AD_FEATURES, WORD_FEATURES, compare, describe_ad, list_words
from keykin.suggest.blend.phrases import PHRASE_FEATURES, describe, find_spans, identify
from keykin.suggest.blend.reading import Reading
from keykin.suggest.blend.sight import Sight
from keykin.suggest.blend.similar_ads import find_similar, find_terms
from keykin.suggest.types import Ids

_GROUPS = EVIDENCE, PHRASE_FEATURES, WORD_FEATURES, GIST_STATISTICS, AD_FEATURES
FEATURES = [name for group in _GROUPS for name in group.names or ()]
# Besides the ad's own phrases, this many of the most promising gists are described and scored.
SHORTLIST = 70
_PROMISE = {
    "votes": 2.0,
    "close_votes": 1.0,
    "own_votes": 0.5,
    "with_seeds": 1.0,
    "with_best_seed": 0.2,
    "with_seed_words": 1.0,
    "with_best_seed_word": 0.1,
    "with_text_words": 1.0,
    "with_best_text_word": 0.1,
    "with_phrases": 0.5,
    "contains_words": 0.2,
}
_PROMISE_WEIGHTS = np.array([_PROMISE.get(name, 0) for name in EVIDENCE.names or ()], np.float32)
_GRAPH_PROMISE = 0.2
_NO_EDGES = np.empty(0, np.int32), np.empty(0, np.float32)


class Pool(NamedTuple):
    """Everything that has any evidence, one row each. The ad's own phrases come first; an unknown one's gist is -1."""

    gists: Ids
    evidence: Floats
    # Its mean cosine to the seeds in the synonymy graph.
    synonymy: Floats
    best_seed: Ids
    # A rough score, which picks the shortlist and orders the rest.
    promise: Floats
    # These have rows for the phrases only.
    spans: Ids
    repeats: Ids
    phrase_words: Ids
    phrase_keys: Keys
    # These are about the ad. The similar ads are nearest first.
    in_seed: NDArray[np.bool_]
    seed_gists: Ids
    ads: Ids
    similarity: Floats


class Shortlist(NamedTuple):
    """The rows of the pool that are worth scoring. The phrases keep their places."""

    rows: NDArray[np.intp]
    gists: Ids
    words: Ids
    # One column for each of FEATURES.
    features: Floats


def find_pool(index: Index, reading: Reading, sight: Sight, edges: tuple[Ids, Floats] = _NO_EDGES) -> Pool:
    """`edges` are the gists next to the seeds in the synonymy graph, with their cosines."""
    tokens, scratch, own = reading.tokens, index.scratch, (sight.own_ads.start, sight.own_ads.stop)
    spans, in_seed = find_spans(tokens)
    spans, repeats, words, keys, phrases = identify(spans, tokens, reading.taken, index.gist_keys, sight.gists)
    seed_gists = np.array([seed.gist for seed in reading.seeds], np.int32)
    terms = find_terms(tokens, seed_gists, phrases[spans[:, 3] == 0], index.word_count, index.term_rarity)
    ads, similarity, by_text = _similar_ads(index, terms, *own)
    gists, evidence, synonymy, best_seed = gather(
        phrases,
        reading.taken_gists,
        ads,
        similarity,
        by_text,
        terms,
        *edges,
        len(seed_gists),
        *own,
        sight.gists,
        index.owner,
        index.ad_gists,
        index.associations,
        index.containing,
        scratch.marks,
    )
    promise = evidence @ _PROMISE_WEIGHTS + _GRAPH_PROMISE * synonymy
    return Pool(
        gists, evidence, synonymy, best_seed, promise, spans, repeats, words, keys, in_seed, seed_gists, ads, similarity
    )


def _similar_ads(index: Index, terms: Records, own_first: int, own_end: int) -> tuple[Ids, Floats, Floats]:
    market = find_similar(terms, index.strongest_ads, own_first, own_end, False, index.scratch.sums)
    if own_first == own_end:
        return market
    # The viewer's own ads are searched apart, or in a large market they would be lost among closer ones.
    own = find_similar(terms, index.all_ads, own_first, own_end, True, index.scratch.sums)
    ads, similarity, by_text = (np.append(*both) for both in zip(market, own, strict=True))
    nearest = (-similarity).argsort(kind="stable")
    return ads.take(nearest), similarity.take(nearest), by_text.take(nearest)


def shortlist(index: Index, reading: Reading, sight: Sight, pool: Pool) -> Shortlist:
    tokens, scratch, phrase_count = reading.tokens, index.scratch, len(pool.spans)
    rows = np.arange(min(len(pool.gists), phrase_count + SHORTLIST))
    if len(rows) < len(pool.gists):
        rows[phrase_count:] = pool.promise[phrase_count:].argpartition(-SHORTLIST)[-SHORTLIST:] + phrase_count
    gists, evidence = pool.gists.take(rows), pool.evidence.take(rows, axis=0)
    words = list_words(gists, pool.phrase_words, index.gist_words)
    votes, statistics = evidence[:, 0].copy(), index.word_statistics
    overlap = compare(
        gists, words, votes, tokens, len(reading.seeds), statistics, index.word_trigrams, scratch.marks, scratch.sums
    )
    about_ad: Records = describe_ad(tokens, pool.seed_gists, index.gist_statistics, pool.similarity, len(sight.own_ads))
    columns = (
        np.sqrt(evidence),
        as_matrix(describe(pool.spans, pool.repeats, tokens, pool.in_seed, statistics, len(rows))),
        as_matrix(overlap),
        # The table's last row, which -1 picks, is empty.
        as_matrix(index.gist_statistics).take(gists, axis=0),
        as_matrix(about_ad).repeat(len(rows), axis=0),
    )
    return Shortlist(rows, gists, words, np.concatenate(columns, axis=1))
