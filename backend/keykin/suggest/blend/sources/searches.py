"""Imported queries that contain one of the ad's keywords."""

from collections.abc import Iterator
from math import log1p
from typing import TYPE_CHECKING

import numpy as np

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.index import SHARED
from keykin.suggest.blend.pool import Found, Idea
from keykin.suggest.legacy.containing import pack_postings
from keykin.suggest.model import MISSING
from keykin.suggest.reasons import CONTAINS, searched
from keykin.suggest.types import Arrays
from keykin.text.phrases import gist_of

if TYPE_CHECKING:
    from keykin.suggest.corpus import Corpus

COLUMNS = ()
MAX_SEEDS, MAX_READ = 4, 60
# How well a query's further word fits: the nearest ads have it, no ad has it, or only other trades' ads do.
NEAR_WORD, NEW_WORD, FOREIGN_WORD = 1.0, 0.6, 0.15


def pack_searches(corpus: "Corpus") -> Arrays:
    return pack_postings(
        "searches", ((key, query) for query, text in enumerate(corpus.queries) for key in gist_of(text))
    )


def find(context: Context) -> Found:
    if context.market.searches is None:
        return Found()
    seeds = sorted(context.ad.seeds, key=lambda seed: len(seed.core))[:MAX_SEEDS]
    found = [
        (seed.phrase.text, *one)
        for seed in seeds
        for one in _containing(context, seed.phrase.text, MAX_READ // len(seeds))
    ]
    most = log1p(max((count for *_, count in found), default=1))
    return Found(
        [
            Idea(
                text,
                0.45 * _fit(context, text) * log1p(count) / most,
                CONTAINS,
                (seed, searched(count, context.ad.request.language)),
            )
            for seed, text, count in found
        ]
    )


def _containing(context: Context, keyword: str, most: int) -> Iterator[tuple[str, int]]:
    """The most searched queries that the viewer may see and that have all the keyword's words."""
    assert context.market.searches
    (postings, queries), counts, wanted = context.market.searches, context.view.viewer.searches, gist_of(keyword)
    lists = sorted((postings.numbers([postings.span(key)]) for key in wanted), key=len)
    ids = lists[0][counts[lists[0]] > 0] if lists else np.empty(0, np.int32)
    for other in lists[1:]:
        ids = ids[other.take(other.searchsorted(ids), mode="clip") == ids]
    for query in ids[(-counts[ids]).argsort(kind="stable")[:most]].tolist():
        if wanted <= gist_of(queries[query]):
            yield queries[query], int(counts[query])


def _fit(context: Context, text: str) -> float:
    fit = 1.0
    for key in gist_of(text) - context.ad.words - context.ad.usage.general:
        word = context.view.word(key)
        if word == MISSING or not len(context.near.parts):
            fit = min(fit, NEW_WORD)
        else:
            is_near = (
                context.index.having(word, context.near.parts[:10])
                & (context.near.is_own[:10] | (context.view.words[word] == SHARED))
            ).any()
            fit = min(fit, NEAR_WORD if is_near else FOREIGN_WORD)
    return fit
