"""The advertiser's own search terms that converted, or else were clicked. They lead the list of their group."""

from collections import Counter

from keykin.suggest.blend.context import Context
from keykin.suggest.blend.pool import Found, Idea
from keykin.suggest.reasons import Wording
from keykin.text.phrases import gist_of

COLUMNS = ()
MAX_IDEAS = 60

_CONVERTED: Wording = {"en": "a search term that converted for you", "pt": "um termo de pesquisa que converteu para si"}
_CLICKED: Wording = {"en": "a search term that brought you clicks", "pt": "um termo de pesquisa que lhe trouxe cliques"}


def find(context: Context) -> Found:
    account = context.market.account
    if not account.earners:
        return Found()
    found = {number for ad in _same_groups(context) for number in account.earners_by_ad.get(ad, ())[:MAX_IDEAS]}
    for seed in context.ad.seeds:
        wanted = gist_of(seed.phrase.text)
        holding = min((account.earners_by_word.get(key, []) for key in wanted), key=len, default=[])[: 20 * MAX_IDEAS]
        found.update(number for number in holding if wanted <= gist_of(account.earners[number].text))
    best = [account.earners[number] for number in sorted(found)[:MAX_IDEAS]]
    return Found(
        [Idea(term.text, 0.5, _CONVERTED if term.converted else _CLICKED, assured=term.score) for term in best]
    )


def _same_groups(context: Context) -> list[str]:
    """The ids of the stored groups that this ad is: those that have most of its keywords."""
    holders = Counter(ad for gist in context.seed_gists.tolist() for ad in context.market.ads_with(gist))
    most = max(holders.values(), default=0)
    return [ad for ad, count in holders.items() if count == most and 2 * count >= len(context.seed_gists)]
