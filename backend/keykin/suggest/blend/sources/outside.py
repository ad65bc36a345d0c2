"""Ideas that came with the request: from the landing page, from search completions, or from a language model."""

from collections import Counter

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.pool import Found, Idea
from keykin.suggest.reasons import Wording
from keykin.text.phrases import gist_of

COLUMNS = ()
# Of each source's first idea. Completions are real searches, so one that another source composed too rises further.
_CHANCES = {"page": 0.7, "completion": 0.55, "related": 0.35, "model": 0.3}
# An idea that shares no word with the ad must be this near to it in meaning.
LEAST_LIKENESS = 0.45

_WHY: dict[str, Wording] = {
    "page": {"en": "made from your page", "pt": "feita a partir da sua página"},
    "completion": {"en": "people type this into search", "pt": "as pessoas escrevem isto na pesquisa"},
    "related": {"en": "a related search", "pt": "uma pesquisa relacionada"},
    "model": {"en": "proposed by the language model", "pt": "proposta pelo modelo de linguagem"},
}


def find(context: Context) -> Found:
    ideas, ranks = [], Counter[str]()
    for one in context.ad.request.outside:
        chance = _CHANCES[one.source] / (1 + 0.02 * ranks[one.source])
        ranks[one.source] += 1
        is_on_topic = _is_on_topic(context, one.keyword)
        if one.source == "page":
            # The page is the advertiser's own, but it may offer more than this ad does.
            chance *= 1 if is_on_topic or not context.ad.typed_seeds else 0.4
            ideas.append(Idea(one.keyword, chance, _WHY["page"], assured=chance, theme=one.theme, origin="page"))
        elif is_on_topic:
            ideas.append(Idea(one.keyword, chance, _WHY[one.source], origin=one.source))
    return Found(ideas)


def _is_on_topic(context: Context, text: str) -> bool:
    ad, words = context.ad, gist_of(text)
    if any(seed.needed <= words for seed in ad.seeds):
        return True
    topic = frozenset(key for seed in ad.seeds for key in seed.core) - ad.usage.general
    likeness = context.meanings.likeness(topic, words - ad.usage.general) if context.meanings else None
    return not topic.isdisjoint(words) if likeness is None else likeness >= LEAST_LIKENESS
