"""One round of `blend`: read the ad, ask the sources, describe and score their candidates, test them, explain them."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from keykin.core.progress import Progress
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.explaining import suggestions, understood
from keykin.suggest.blend.features import Features
from keykin.suggest.blend.index import Index, View
from keykin.suggest.blend.market import Market
from keykin.suggest.blend.network import Network
from keykin.suggest.blend.pool import Pool, make_pool
from keykin.suggest.blend.sources import OF_IDEAS, SOURCES
from keykin.suggest.blend.taste import correct
from keykin.suggest.blend.topic import on_topic
from keykin.suggest.legacy.containing import Postings
from keykin.suggest.methods import BuildOptions, Sources
from keykin.suggest.model import Strings
from keykin.suggest.privacy import Viewer
from keykin.suggest.types import Arrays, Floats, Ids, Ranking, Request, Suggestion
from keykin.text.phrases import LOCATIONS, gist_of
from keykin.text.words import stem

if TYPE_CHECKING:
    from keykin.suggest.corpus import Corpus

PREFIX = "blend."
GRAPH_WEIGHT = 0.05
# A market whose ads have no composed keywords teaches the ranker to offer none, which fails a new trade. So the
# sources' own chances always count for this much, and for more when the ad is narrow.
SOURCES_WEIGHT, NARROW_SOURCES_WEIGHT = 0.1, 0.7
# The list ends where scores fall to this share of the best, with a fitted ranker and without.
FITTED_FLOOR, FLOOR = 0.007, 0.04
# What is left of a score for each earlier row that adds the same idea in other words, and for a dismissed word.
AFTER_SAME_IDEA, WITH_DISMISSED_WORD = 0.6, 0.3
# And for a keyword that is vaguer than all of the ad's own: it has no place where they have, or is one word.
VAGUER = 0.15
# And for the rest of the trade, when the ad is narrow: a piano teacher may not teach the drums.
OTHER_OFFER, USUAL_SHARE_OF_WORK = 0.25, 0.06
# Below this cosine with the keywords of a narrow ad, the rest of the trade sinks further.
NEAR_IN_MEANING = 0.65
VARIED_ROWS = 30
# A keyword that another of the advertiser's groups has would mostly compete with itself.
ALREADY_IN_ACCOUNT = 0.08


def build(corpus: "Corpus", _built: Arrays, options: BuildOptions, progress: Progress) -> Arrays:
    from keykin.suggest.blend.training import build_arrays

    return {PREFIX + name: array for name, array in build_arrays(corpus, options, progress).items()}


class Ranker:
    def __init__(self, sources: Sources) -> None:
        arrays = {name.removeprefix(PREFIX): a for name, a in sources.model.arrays.items() if name.startswith(PREFIX)}
        self._sources, self._index = sources, Index(arrays, sources.keywords.__getitem__)
        self._searches = (Postings(arrays, "searches"), sources.queries) if len(sources.queries) else None
        self._fitted = arrays["fitted"]
        self._network = (
            Network(*(arrays[f"network.{name}"] for name in Network._fields)) if self._fitted.any() else None
        )
        self._market = lru_cache(64)(self._market_of)

    def rank(self, request: Request, viewer: Viewer) -> Ranking:
        market = self._market(viewer)
        network = self._network if self._fitted[int(bool(market.view.own_parts))] else None
        context = Context(request, market, self._sources.lexicon, network is not None)
        pool = make_pool(context, {name: source.find(context) for name, source in SOURCES.items()})
        if not len(pool.gists):
            return Ranking(())
        features = Features(context, pool)
        learned = network.forward(features.table.T)[0] if network else None
        passes, is_vouched = on_topic(context, pool, features, learned)
        scores = _scores(pool, learned, context.ad.is_narrow) * passes
        floor = _unassured(pool, scores).max() * (FITTED_FLOOR if network else FLOOR)
        count = np.count_nonzero(scores > floor)
        scores *= (scores > floor) * _discounts(context, pool, features)
        order = (-scores).argsort(kind="stable")[:count]
        rows = suggestions(context, pool, features, order, is_vouched, scores)
        return Ranking(_varied(context, rows, self._sources.model.info.taste), understood(context))

    def _market_of(self, viewer: Viewer) -> Market:
        def neighbours(keywords: Ids) -> tuple[Ids, Floats]:
            edges = self._sources.neighbourhoods.of(keywords.tolist(), viewer)
            return edges["id"], edges["score"]

        ad_ids = Strings(self._sources.model.arrays, "ad_ids")
        account = self._sources.accounts.of(viewer.advertiser)
        return Market(View(self._index, viewer), account, neighbours, self._searches, ad_ids.__getitem__)


def _scores(pool: Pool, learned: Floats | None, is_narrow: bool) -> Floats:
    """The chance that the advertiser wants each row: that any of its sources is right, or what a ranker learned."""
    missed = np.ones(len(pool.gists), np.float32)
    for name, weight in (
        *dict.fromkeys(OF_IDEAS, 1.0).items(),
        ("covering_votes", 1.0),
        ("own_votes", 0.3),
        ("with_seeds", 0.5),
        ("synonymy", 0.2),
    ):
        if name in pool.columns:
            missed *= 1 - weight * pool.columns[name]
    scores: Floats = 1 - missed
    if learned is not None:
        scores = learned + (1 - learned) * (NARROW_SOURCES_WEIGHT if is_narrow else SOURCES_WEIGHT) * scores
        # No ad shows how good a search or an outside idea is, so the ranker cannot have learned it.
        for name, weight in ("searches", 0.7), ("outside", 1.0), ("synonymy", GRAPH_WEIGHT):
            if name in pool.columns:
                scores += (1 - scores) * weight * pool.columns[name]
    if "dismissed_voters" in pool.columns:
        # What mostly stands in the same ads as a dismissed keyword sinks.
        scores *= (1 - pool.columns["dismissed_voters"] / (pool.columns["all_voters"] + 1)) ** 2
    # Only the advertiser's own results reach the very top.
    scores = np.minimum(scores, 0.8 + 0.1 * scores)
    scores[: len(pool.ideas)] = np.maximum(scores[: len(pool.ideas)], [idea.assured for idea in pool.ideas])
    return scores


def _discounts(context: Context, pool: Pool, features: Features) -> Floats:
    """What moves a row down without ending the list before it."""
    ad, left = context.ad, np.ones(len(pool.gists), np.float32)
    if ad.is_local:
        left[features["holds_place"] == 0] *= VAGUER
    if ad.is_narrow:
        left[features["words"] == 1] *= VAGUER
    if context.is_narrow_among_others:
        left *= OTHER_OFFER ** (1 - features["holds_topic"])
        if ad.work and (votes := features["covering_votes"] ** 2).any():
            # Shops that sell shoes seldom bid on repairs, so their keywords are not a cobbler's.
            share = votes @ features["holds_work"] / votes.sum()
            left[features["holds_work"] == 0] *= np.clip(share / USUAL_SHARE_OF_WORK, 0.1, 1)
    left[[row for row, idea in enumerate(pool.ideas) if idea.assured]] = 1
    left[context.view.own_gists[pool.gists]] *= ALREADY_IN_ACCOUNT
    return left


def _unassured(pool: Pool, scores: Floats) -> NDArray[np.float32]:
    """One sure idea must not cut the rest of the list short."""
    others = scores.copy()
    others[[row for row, idea in enumerate(pool.ideas) if idea.assured]] = 0
    return others


def _varied(context: Context, rows: Iterator[Suggestion], taste: dict[str, float]) -> Iterator[Suggestion]:
    """The rows again, to advertisers' taste, with repeated ideas, dismissed words and far meanings moved down."""
    ad, first, times = context.ad, list(islice(rows, VARIED_ROWS)), Counter[frozenset[object]]()
    correct(first, ad.request.keywords, taste)
    unwanted = frozenset[str]().union(*map(gist_of, ad.request.dismissed[-12:])) - ad.seed_words
    for row in first:
        if row.source != "results" and (added := gist_of(row.keyword) - ad.seed_words):
            idea = frozenset(ad.usage.modifiers.get(key, stem(key)) for key in added)
            row.score *= AFTER_SAME_IDEA ** min(times[idea], 2) * (
                1 if unwanted.isdisjoint(added) else WITH_DISMISSED_WORD
            )
            times[idea] += 1
            if context.meanings and context.is_narrow_among_others and ad.topic.isdisjoint(gist_of(row.keyword)):
                likeness = context.meanings.likeness(ad.seed_keys - LOCATIONS, gist_of(row.keyword))
                row.score *= 1 if likeness is None else min(max(likeness / NEAR_IN_MEANING, 0.5), 1) ** 2
    first.sort(key=lambda row: -row.score)
    # Later rows are not compared with the others, so they cannot rise above a repeated idea.
    later = AFTER_SAME_IDEA**2
    for row in first:
        row.score = round(row.score, 4) or 0.0001
        yield row
    for row in rows:
        row.score = min(int(row.score * later * 1e4 + 1) / 1e4, first[-1].score)
        yield row
