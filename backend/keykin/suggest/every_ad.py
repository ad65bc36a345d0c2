"""New keywords for every ad group of an advertiser, for an upload file."""

from collections.abc import Iterator

from keykin.access.grants import blocked_phrases
from keykin.ads.store.account import Account
from keykin.ads.store.ads import read_ads
from keykin.ads.upload_files import BULK_LAYOUTS, AdGroup, Platform
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.progress import Progress
from keykin.core.records import MAX_LIMIT
from keykin.suggest.suggester import built_suggester
from keykin.suggest.types import Request, Rules
from keykin.text.keywords import parse_usable
from keykin.text.phrases import Gist, gist_of


def ideas_for_every_ad(
    backend: Backend, advertiser: str, platform: Platform, method: str | None, limit: int, progress: Progress
) -> Iterator[tuple[AdGroup, str]]:
    """Keywords that the platform would take and the account lacks, each in the one group that it suits best."""
    ads = [ad for ad in read_ads(backend.store, advertiser) if ad.keywords or ad.title]
    if not ads:
        raise KeykinError(f'The advertiser "{advertiser}" has no ads. Import some, or name another with --as.')
    account = Account(backend.store, advertiser)
    live = [ad for ad in ads if account.takes_keywords(ad.id) and account.campaign(ad.id).platform in ("", platform)]
    if not live:
        raise KeykinError(
            f'No ad group of "{advertiser}" takes keywords on {platform}: each is paused, removed, '
            "on another platform, or in a campaign without keywords."
        )
    suggester, blocked, rules = built_suggester(backend), blocked_phrases(backend), platform_rules(platform)
    # The model may be older than the store.
    owned = {gist_of(keyword) for ad in ads for keyword in ad.keywords}
    proposed: list[tuple[float, int, str]] = []
    for number, ad in enumerate(live):
        # Some ideas will go to other groups.
        wanted = min(4 * limit + 20, MAX_LIMIT)
        request = Request(
            ad.live_keywords, ad.title, ad.description, negatives=parse_usable(ad.negatives), rules=rules, limit=wanted
        )
        rows = suggester.suggest(method or suggester.default_method, request, advertiser, blocked).suggestions
        proposed += [
            (row.score + (row.overlap or 0), number, row.keyword) for row in rows if gist_of(row.keyword) not in owned
        ]
        progress((number + 1) / len(live))

    placed: set[Gist] = set()
    by_ad: list[list[str]] = [[] for _ in live]
    for _, number, keyword in sorted(proposed, key=lambda idea: -idea[0]):
        if gist_of(keyword) not in placed:
            placed.add(gist_of(keyword))
            by_ad[number].append(keyword)
    groups = account.ad_groups
    return ((groups[ad.id], keyword) for ad, keywords in zip(live, by_ad, strict=True) for keyword in keywords[:limit])


def platform_rules(platform: Platform) -> Rules:
    layout = BULK_LAYOUTS[platform]
    return Rules(layout.max_length, layout.max_words, layout.forbidden_symbols)
