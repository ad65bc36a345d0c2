"""The ads nearest in TF-IDF to the one being edited, within a fixed amount of work."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.blend.index import SHARED, View, distinct, ranges
from keykin.suggest.blend.reading import Reading
from keykin.suggest.model import MISSING
from keykin.suggest.types import Floats, Ids
from keykin.text.phrases import gist_of

MAX_POSTINGS, NEAREST = 3000, 100
# An unknown word lengthens the query as a rare one would, so that a loose match does not pass for a close one.
UNKNOWN_RARITY = 6.0
# A term is a seed's gist, a word of a seed, a word that only the text has, or a keyword that stands in the text.
SEED, SEED_WORD, TEXT_WORD, TEXT_PHRASE = range(4)


class Terms(NamedTuple):
    """The ad as a query of unit length."""

    ids: Ids
    kinds: NDArray[np.int64]
    is_shared: NDArray[np.bool_]
    weights: Floats
    # The part of each weight that is owed to the title or description.
    text_weights: Floats


class Near(NamedTuple):
    """Parts of ads, nearest first."""

    parts: Ids
    similarity: Floats
    by_text: Floats
    is_own: NDArray[np.bool_]
    # Whether it has all the words that one of the seeds needs.
    covers: NDArray[np.bool_]


def find_terms(ad: Reading, view: View, seed_gists: Ids) -> Terms:
    words, rarity = len(view.index.words), view.index.term_rarity
    # By term: its kind, and its weight from the seeds and from the text.
    found: dict[int, list[float]] = {words + gist: [SEED, 1, 0] for gist in seed_gists.tolist() if gist != MISSING}
    unknown = 0.0
    for key, kind, weight in _words(ad):
        if (word := view.word(key)) == MISSING:
            unknown += (weight * UNKNOWN_RARITY) ** 2
        else:
            entry = found.setdefault(word, [kind, kind == SEED_WORD, 0])
            entry[2] = max(entry[2], weight * (kind == TEXT_WORD))
    runs = [
        clause.words[at : at + size]
        for clause in ad.clauses
        for size in (1, 2, 3)
        for at in range(len(clause.words) - size + 1)
    ]
    for gist in view.find_gists(gist_of(" ".join(run)) for run in runs).tolist() if runs else ():
        if gist != MISSING:
            found.setdefault(words + gist, [TEXT_PHRASE, 0, 0])[2] = 0.4
    ids = np.array(list(found), np.int32)
    kinds, from_seeds, from_text = np.array(list(found.values()), np.float32).reshape(-1, 3).T
    is_shared = np.array(
        [(view.words[term] if term < words else view.gists[term - words]) == SHARED for term in found], bool
    )
    rarities = np.where(is_shared, rarity[ids], UNKNOWN_RARITY / 2)
    weights = (from_seeds + from_text) * rarities
    length = np.sqrt(weights @ weights + unknown + 1e-6)
    return Terms(ids, kinds.astype(np.int64), is_shared, weights / length, from_text * rarities / length)


def _words(ad: Reading) -> Iterator[tuple[str, int, float]]:
    yield from ((key, SEED_WORD, 1.0) for key in sorted(ad.seed_words))
    for clause in ad.clauses:
        telling = [word for word in clause.words if word not in ad.usage.edges]
        yield from (
            (key, TEXT_WORD, 0.5 if clause.in_description else 1.0) for key in sorted(gist_of(" ".join(telling)))
        )


def find_near(ad: Reading, view: View, terms: Terms) -> Near:
    """By TF-IDF, within a fixed amount of work. The viewer's own ads are searched apart, or they would be lost."""
    own, index = view.own_parts, view.index
    shared, depth = np.flatnonzero(terms.is_shared), MAX_POSTINGS // max(len(terms.ids), 1)
    entries, lengths = index.strongest_parts.spread(terms.ids[shared], max(depth, 150))
    parts, strengths, term = (
        index.strongest_parts.ids[entries],
        index.strongest_parts.weights[entries],
        shared.repeat(lengths),
    )
    if own:
        others = (parts < own.start) | (parts >= own.stop)
        bounds = np.array([own.start, own.stop], np.int32)
        spans = np.array([index.all_parts.row(one).searchsorted(bounds) for one in terms.ids], np.int64).reshape(-1, 2)
        entries, lengths = ranges(
            index.all_parts.starts[terms.ids] + spans[:, 0], np.minimum(spans[:, 1] - spans[:, 0], depth)
        )
        found = [
            _nearest(terms, parts[others], strengths[others], term[others]),
            _nearest(
                terms,
                index.all_parts.ids[entries],
                index.all_parts.weights[entries],
                np.arange(len(lengths)).repeat(lengths),
            ),
        ]
        parts, similarity, by_text = map(np.concatenate, zip(*found, strict=True))
    else:
        parts, similarity, by_text = _nearest(terms, parts, strengths, term)
    order = (-similarity).argsort(kind="stable")
    parts = parts[order]
    is_own = (parts >= own.start) & (parts < own.stop)
    return Near(parts, similarity[order], by_text[order], is_own, _covering(ad, view, parts, is_own))


def _nearest(terms: Terms, parts: Ids, strengths: Floats, term: NDArray[np.int64]) -> tuple[Ids, Floats, Floats]:
    parts, row = distinct(parts)
    similarity = np.bincount(row, strengths * terms.weights[term], len(parts))
    by_text = np.bincount(row, strengths * terms.text_weights[term], len(parts))
    best = similarity.argpartition(-NEAREST)[-NEAREST:] if len(parts) > NEAREST else np.arange(len(parts))
    return parts[best], similarity[best].astype(np.float32), by_text[best].astype(np.float32)


def _covering(ad: Reading, view: View, parts: Ids, is_own: NDArray[np.bool_]) -> NDArray[np.bool_]:
    covers, having = np.zeros(len(parts), bool), {}
    for needed in {seed.needed for seed in ad.seeds if seed.needed}:
        words = list(map(view.word, needed))
        if MISSING not in words:
            for word in words:
                if word not in having:
                    has_it = view.index.having(word, parts)
                    having[word] = has_it if view.words[word] == SHARED else has_it & is_own
            covers |= having[words[0]] & having[words[-1]]
    return covers
