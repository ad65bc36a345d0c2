"""Putting candidates into words: the keyword as the viewer may see it, why it is offered, and what a seed meant."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from keykin.core.records import Language
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.features import Features
from keykin.suggest.blend.pool import Pool
from keykin.suggest.blend.senses import find_senses
from keykin.suggest.blend.topic import strays
from keykin.suggest.model import MISSING
from keykin.suggest.reasons import Wording, usage
from keykin.suggest.types import Floats, Meaning, Suggestion
from keykin.text.keywords import fault, parse
from keykin.text.phrases import gist_of

MIN_CHARACTERS, MAX_CHARACTERS, MAX_NAMED_ADS = 3, 80, 5

# Why a keyword of the market is offered, and the source that the log records, by its strongest evidence.
_WHY: list[tuple[Wording, str]] = [
    ({"en": "goes with the words of your ad", "pt": "combina com as palavras do seu anúncio"}, "associations"),
    ({"en": "similar to your keywords", "pt": "semelhante às suas palavras-chave"}, "associations"),
    ({"en": "found in similar ads", "pt": "encontrada em anúncios semelhantes"}, "similar_ads"),
    ({"en": "goes with your keywords", "pt": "combina com as suas palavras-chave"}, "similar_ads"),
]


class Explainer:
    def __init__(
        self, context: Context, pool: Pool, features: Features, order: NDArray[np.intp], is_vouched: NDArray[np.bool_]
    ) -> None:
        self._context, self._pool, self._features, self._order, self._is_vouched = (
            context,
            pool,
            features,
            order,
            is_vouched,
        )

    def rows(self, scores: Floats) -> Iterator[Suggestion]:
        """Best first. Rows are worded only as they are asked for."""
        context, pool, order, view = self._context, self._pool, self._order, self._context.view
        gists, language = pool.gists[order], context.ad.request.language
        is_known = gists != MISSING
        keywords, counts, has_place = (np.zeros(len(order), kind) for kind in (np.int32, np.int32, bool))
        keywords[is_known] = forms = view.forms(gists[is_known])
        counts[is_known], has_place[is_known] = view.viewer.advertiser_counts[forms], context.index.has_place[forms]
        is_own = view.own_gists[gists]
        # Reading a keyword's text is slow, and most of the market's need not be.
        may_stray = has_place | ~self._is_vouched[order] & ((order < len(pool.ideas)) | is_own)
        why = np.max(
            [
                kind * (pool.columns[name][order] > 0)
                for kind, name in enumerate(("synonymy", "votes", "with_seeds"), 1)
                if name in pool.columns
            ]
            or [0 * order],
            axis=0,
        )
        is_new = (self._features["in_seeds"][order] == 0) & bool(context.ad.typed_seeds)
        senses, others, long_ad = self._senses(gists), context.ad.other_words, len(context.ad.taken) > 2000
        columns = order, gists, keywords, counts, is_own, may_stray, why, is_new, scores[order]
        for row, gist, keyword, count, own, doubtful, kind, new, score in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            if row < len(pool.ideas):
                idea = pool.ideas[row]
                # A search is offered as it was typed. Anything else takes the market's wording, if there is one.
                known = None if gist == MISSING else context.index.keyword(keyword)
                text = idea.text if known is None or pool.sources[row] in ("searches", "results") else known
                if gist == MISSING and not _is_usable(text):
                    continue
                reason = idea.why[language].format(*idea.details)
                found = Suggestion(
                    text, score, f"{reason}, {usage(count, language)}" if count and text == known else reason
                )
                found.source, found.theme = idea.origin or pool.sources[row], idea.theme
            else:
                found = Suggestion(
                    context.index.keyword(keyword), score, _reason(kind, count, language), source=_WHY[kind][1]
                )
            if (
                doubtful
                and not (row < len(pool.ideas) and pool.ideas[row].assured)
                and strays(context, found.keyword, self._is_vouched[row])
            ) or (long_ad and gist_of(found.keyword) in context.ad.taken):
                continue
            found.non_obvious = new and not (others and others & gist_of(found.keyword))
            if own:
                found.already_in = context.market.ads_with(gist)[:MAX_NAMED_ADS]
            if senses:
                found.sense = senses.get(gist)
            yield found

    def _senses(self, gists: NDArray[np.int32]) -> dict[int, str]:
        """A second keyword, a second word or a title has already chosen the sense."""
        context, ad = self._context, self._context.ad
        if len(ad.request.keywords) != 1 or ad.clauses or len(ad.seed_words) != 1 or context.seed_gists[0] == MISSING:
            return {}
        known = gists[gists != MISSING]
        senses = find_senses(context.view, context.seed_gists[0], known) if len(known) else []
        labels = [", ".join(map(context.index.keyword, context.view.forms(np.array(sense[:2])))) for sense in senses]
        return {gist: label for label, sense in zip(labels, senses, strict=True) for gist in sense}


def understood(context: Context) -> Iterator[Meaning]:
    """The keywords that were mended, or taken for a close variant that the market has."""
    for seed, gist in zip(context.ad.typed_seeds, context.seed_gists.tolist(), strict=False):
        forms = (
            [keyword for keyword in context.index.forms.row(gist).tolist() if context.view.viewer.sees[keyword]]
            if gist != MISSING
            else []
        )
        texts = list(map(context.index.keyword, forms[:20])) or [seed.phrase.text]
        if seed.typed not in texts:
            yield Meaning(seed.typed, texts[0])


@lru_cache(4096)
def _reason(kind: int, count: int, language: Language) -> str:
    return f"{_WHY[kind][0][language]}, {usage(count, language)}"


def _is_usable(text: str) -> bool:
    is_keyword = parse(text).text == text and not fault(text)
    return is_keyword and MIN_CHARACTERS <= len(text) <= MAX_CHARACTERS and any(map(str.isalpha, text))
