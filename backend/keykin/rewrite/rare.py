"""Find an advertiser's rare keywords and rewrite them all."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from keykin.ads.store.ads import read_ad_groups, read_ads
from keykin.ads.upload_files import bulk_rows
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.progress import Progress
from keykin.core.records import Ad
from keykin.rewrite.answers import Rewrites
from keykin.rewrite.rewriter import NO_DOCUMENTS, Rarity, Rewriter
from keykin.rewrite.splitting import spelled_out
from keykin.rewrite.store import add_proposal, read_bulk_answers, save_bulk_answer, save_exported
from keykin.suggest.every_ad import platform_rules
from keykin.suggest.suggester import allowed
from keykin.suggest.types import Request, Suggestion
from keykin.text.keywords import Negatives, parse_usable
from keykin.text.places import place_in

_RESUME_SECONDS = 7 * 24 * 3600
_MANY_ADS = 3


class RareKeywords(NamedTuple):
    ads: dict[str, list[Ad]]  # Each rare keyword, with the ads that have it.
    naming_places: int
    unmeasured: int  # How many were judged by ads and queries, for want of performance data.
    has_performance: bool


def find_rare(backend: Backend, advertiser: str) -> RareKeywords:
    by_keyword: dict[str, list[Ad]] = defaultdict(list)
    for ad in read_ads(backend.store, advertiser):
        for keyword in ad.keywords:
            by_keyword[keyword].append(ad)
    if not by_keyword:
        raise KeykinError(f"The advertiser {advertiser!r} has no keywords. Import ads, or name another with --as.")

    rarity = backend.part(Rarity)
    measured_ads, shown = rarity.impressions(advertiser)
    rare, naming_places, unmeasured = {}, 0, 0
    for keyword, ads in by_keyword.items():
        measured = any(ad.id in measured_ads for ad in ads)
        if keyword in shown or (not measured and (len(ads) >= _MANY_ADS or rarity.is_common(keyword, advertiser))):
            continue
        if place_in(spelled_out(keyword)):
            naming_places += 1
        else:
            rare[keyword] = ads
            unmeasured += not measured
    return RareKeywords(rare, naming_places, unmeasured, bool(measured_ads))


def rewrite_all(
    backend: Backend, keywords: Sequence[str], advertiser: str, method: str, progress: Progress
) -> dict[str, Rewrites]:
    """Each answer is stored as it comes, so a second run goes on where the first one stopped."""
    rewriter = backend.part(Rewriter)
    if not rewriter.can_search(advertiser):
        raise KeykinError(NO_DOCUMENTS)
    recipe = rewriter.recipe(advertiser, method)
    earlier = read_bulk_answers(backend.store, advertiser, recipe, time.time() - _RESUME_SECONDS)
    answers = {}
    for done, keyword in enumerate(keywords, 1):
        if (found := earlier.get(keyword)) is None:
            found = rewriter.candidates(keyword, advertiser, method)
            save_bulk_answer(backend.store, advertiser, recipe, keyword, found)
        answers[keyword] = answer = rewriter.fit_to_offer(keyword, found, advertiser, method)
        if answer.rewrites:
            add_proposal(backend.store, advertiser, keyword, answer.rewrites[0], "bulk")
        progress(done / len(keywords))
    return answers


def editor_rows(
    backend: Backend, advertiser: str, rare: RareKeywords, answers: dict[str, Rewrites]
) -> Iterator[Sequence[str]]:
    """For Google Ads Editor: each ad gets its keywords' best rewrites, unless it has or excludes them."""
    ad_groups = read_ad_groups(backend.store, advertiser)
    best = {keyword: answer.rewrites[0].keyword for keyword, answer in answers.items() if answer.rewrites}
    additions = dict.fromkeys(
        (ad.id, rewrite)
        for keyword, rewrite in best.items()
        if _google_accepts(rewrite)
        for ad in rare.ads[keyword]
        if rewrite not in ad.keywords and not Negatives(parse_usable(ad.negatives)).blocking(rewrite)
    )
    save_exported(backend.store, advertiser, additions)
    return bulk_rows((ad_groups[ad_id], rewrite) for ad_id, rewrite in additions)


def _google_accepts(keyword: str) -> bool:
    return any(allowed([Suggestion(keyword, 0, "")], Request([], rules=platform_rules("google")), frozenset()))
