"""Wording that all methods share, in each language of the panel."""

from keykin.core.records import Language

Wording = dict[Language, str]

NO_MODEL: Wording = {
    "en": "Keykin has not studied past ads yet. Ask your operator to run `keykin build`.",
    "pt": "O Keykin ainda não estudou anúncios anteriores. Peça ao operador que execute `keykin build`.",
}
NO_KEYWORDS: Wording = {
    "en": "Type a keyword for what you sell, and ideas will follow.",
    "pt": "Escreva uma palavra-chave para o que vende, e as ideias aparecem.",
}
NOTHING_RELATED: Wording = {
    "en": "Nothing related was found. Try a more common word for what you sell.",
    "pt": "Nada relacionado foi encontrado. Tente uma palavra mais comum para o que vende.",
}
ALL_FILTERED: Wording = {
    "en": "Every idea is already in the ad, dismissed, or not allowed here. Try a keyword on another side of it.",
    "pt": "Todas as ideias já estão no anúncio, foram dispensadas ou não são permitidas. Tente outra palavra-chave.",
}

CONTAINS: Wording = {"en": "contains “{}”, {}", "pt": "contém “{}”, {}"}
_GROUP_HAS: Wording = {"en": "your {} group has “{}”", "pt": "o seu grupo {} tem “{}”"}
_OTHERS_HAVE: Wording = {"en": "similar ads have “{}”", "pt": "anúncios semelhantes têm “{}”"}
_OWN: Wording = {"en": "used in your own ads", "pt": "usada nos seus anúncios"}
_ONE: Wording = {"en": "used by 1 advertiser", "pt": "usada por 1 anunciante"}
_MANY: Wording = {"en": "used by {} advertisers", "pt": "usada por {} anunciantes"}
_SEARCHED: Wording = {"en": "searched for {} times", "pt": "pesquisada {} vezes"}
_SEARCHED_ONCE: Wording = {"en": "searched for once", "pt": "pesquisada uma vez"}
# In place of `searched`, where the count is of impressions or is an estimate.
IN_SEARCH_TERMS: Wording = {"en": "one of your search terms", "pt": "um dos seus termos de pesquisa"}
IN_PLANNER: Wording = {"en": "listed by Keyword Planner", "pt": "listada pelo Planejador de palavras-chave"}


def usage(advertiser_count: int, language: Language) -> str:
    """Who uses a keyword that the viewer sees, from `Viewer.advertiser_counts`."""
    if advertiser_count > 1:
        return _MANY[language].format(advertiser_count)
    return (_ONE if advertiser_count else _OWN)[language]


def searched(searches: int, language: Language) -> str:
    number = f"{searches:,}" if language == "en" else f"{searches:_}".replace("_", ".")
    return (_SEARCHED_ONCE if searches == 1 else _SEARCHED)[language].format(number)


def sibling_reason(group: str | None, keyword: str) -> tuple[Wording, tuple[str, ...]]:
    """For an idea that follows a keyword of the viewer's own group, or without its name, of others' ads."""
    return (_OTHERS_HAVE, (keyword,)) if group is None else (_GROUP_HAS, (group, keyword))
