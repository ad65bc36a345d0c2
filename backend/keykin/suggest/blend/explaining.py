"""Putting candidates into words: the keyword as the viewer may see it, why it is offered, and what a seed meant."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.core.records import Language
from keykin.suggest.blend.context import Context
from keykin.suggest.blend.features import Features
from keykin.suggest.blend.pool import MAX_TAKEN, Idea, Pool
from keykin.suggest.blend.senses import find_senses
from keykin.suggest.blend.topic import Flags, strays
from keykin.suggest.model import MISSING
from keykin.suggest.reasons import Wording, usage
from keykin.suggest.types import Floats, Ids, Meaning, Suggestion
from keykin.text.keywords import fault, parse
from keykin.text.phrases import gist_of

MIN_CHARACTERS, MAX_CHARACTERS, MAX_NAMED_ADS = 3, 80, 5

_IN_SIMILAR_ADS: Wording = {"en": "found in similar ads", "pt": "encontrada em anúncios semelhantes"}
# Why a keyword of the market is offered, and the source that the log records, by its strongest evidence.
_WHY: list[tuple[Wording, str]] = [
    ({"en": "goes with the words of your ad", "pt": "combina com as palavras do seu anúncio"}, "associations"),
    ({"en": "similar to your keywords", "pt": "semelhante às suas palavras-chave"}, "associations"),
    (_IN_SIMILAR_ADS, "similar_ads"),
    ({"en": "goes with your keywords", "pt": "combina com as suas palavras-chave"}, "similar_ads"),
]


class _Row(NamedTuple):
    """What wording a candidate needs, as plain Python values."""

    position: int
    gist: int
    # Its most used form that the viewer may see, and how many other advertisers use that.
    keyword: int
    advertisers: int
    is_own: bool
    is_vouched: bool
    may_stray: bool
    why: int
    shares_no_word: bool
    score: float


def suggestions(
    context: Context, pool: Pool, features: Features, order: NDArray[np.intp], is_vouched: Flags, scores: Floats
) -> Iterator[Suggestion]:
    """The candidates at `order`, less those that stray. They are worded only as they are asked for."""
    ad, language, keyword_text = context.ad, context.ad.request.language, context.index.keyword
    senses, is_long = _senses(context, pool.gists[order]), len(ad.taken) > MAX_TAKEN
    for row in _rows(context, pool, features, order, is_vouched, scores):
        if row.position < len(pool.ideas):
            found = _of_idea(context, pool.ideas[row.position], pool.sources[row.position], row)
        else:
            found = Suggestion(keyword_text(row.keyword), row.score, _reason(row.why, row.advertisers, language))
            found.source = _WHY[row.why][1]
        if found is None or (is_long and gist_of(found.keyword) in ad.taken):
            continue
        if row.may_stray and strays(context, found.keyword, row.is_vouched):
            continue
        found.non_obvious = row.shares_no_word and not (ad.other_words and ad.other_words & gist_of(found.keyword))
        if row.is_own:
            found.already_in = context.market.ads_with(row.gist)[:MAX_NAMED_ADS]
        if senses:
            found.sense = senses.get(row.gist)
        yield found


def _rows(
    context: Context, pool: Pool, features: Features, order: NDArray[np.intp], is_vouched: Flags, scores: Floats
) -> Iterator[_Row]:
    view, gists = context.view, pool.gists[order]
    is_known, is_own = gists != MISSING, view.own_gists[gists]
    keywords, counts, has_place = (np.zeros(len(order), kind) for kind in (np.int32, np.int32, bool))
    keywords[is_known] = forms = view.forms(gists[is_known])
    counts[is_known], has_place[is_known] = view.viewer.advertiser_counts[forms], context.index.has_place[forms]
    is_assured = np.zeros(len(pool.gists), bool)
    is_assured[: len(pool.ideas)] = [idea.assured > 0 for idea in pool.ideas]
    # Reading a keyword's text is slow, and most of the market's need not be.
    may_stray = (has_place | ~is_vouched[order] & ((order < len(pool.ideas)) | is_own)) & ~is_assured[order]
    why = np.zeros(len(order), np.int8)
    for kind, name in enumerate(("synonymy", "votes", "with_seeds"), 1):
        if name in pool.columns:
            why[pool.columns[name][order] > 0] = kind
    shares_no_word = (features["in_seeds"][order] == 0) & bool(context.ad.typed_seeds)
    columns = order, gists, keywords, counts, is_own, is_vouched[order], may_stray, why, shares_no_word, scores[order]
    return map(_Row._make, zip(*(column.tolist() for column in columns), strict=True))


def _of_idea(context: Context, idea: Idea, source: str, row: _Row) -> Suggestion | None:
    language = context.ad.request.language
    known = None if row.gist == MISSING else context.index.keyword(row.keyword)
    if known is None and not _is_usable(idea.text):
        return None
    # A search is offered as it was typed. Anything else takes the market's wording, if there is one.
    text = idea.text if known is None or source in ("searches", "results") else known
    reason = idea.why[language].format(*idea.details)
    if row.advertisers and text == known:
        # To quote the keyword itself as the example would explain nothing.
        reason = _IN_SIMILAR_ADS[language] if idea.details == (text,) else reason
        reason += f", {usage(row.advertisers, language)}"
    return Suggestion(text, row.score, reason, source=idea.origin or source, theme=idea.theme)


def _senses(context: Context, gists: Ids) -> dict[int, str]:
    """A second keyword, a second word or a title has already chosen the sense."""
    ad = context.ad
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
