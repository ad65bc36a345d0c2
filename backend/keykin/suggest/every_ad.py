"""Suggestions for every ad of an advertiser."""

from collections.abc import Iterator

from keykin.access.grants import blocked_phrases
from keykin.ads.store.ads import read_ad_groups, read_ads
from keykin.ads.upload_files import BULK_LAYOUTS, AdGroup, Platform
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.progress import Progress
from keykin.suggest.suggester import built_suggester
from keykin.suggest.types import Request, Rules
from keykin.text.keywords import parse_usable


def ideas_for_every_ad(
    backend: Backend,
    advertiser: str,
    platform: Platform,
    method: str | None,
    limit: int,
    progress: Progress,
) -> Iterator[tuple[AdGroup, str]]:
    """Keywords that the platform would take, each with its ad group."""
    ads = [ad for ad in read_ads(backend.store, advertiser) if ad.keywords or ad.title]
    if not ads:
        raise KeykinError(f'The advertiser "{advertiser}" has no ads. Import some, or name another with --as.')
    suggester, blocked, ad_groups = (
        built_suggester(backend),
        blocked_phrases(backend),
        read_ad_groups(backend.store, advertiser),
    )
    rules = platform_rules(platform)
    for done, ad in enumerate(ads, 1):
        request = Request(
            ad.keywords, ad.title, ad.description, negatives=parse_usable(ad.negatives), rules=rules, limit=limit
        )
        for suggestion in suggester.suggest(
            method or suggester.default_method, request, advertiser, blocked
        ).suggestions:
            yield ad_groups[ad.id], suggestion.keyword
        progress(done / len(ads))


def platform_rules(platform: Platform) -> Rules:
    layout = BULK_LAYOUTS[platform]
    return Rules(layout.max_length, layout.max_words, layout.forbidden_symbols)
