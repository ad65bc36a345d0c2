"""What is wrong with the live keywords: those that compete, are blocked, or are never shown."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from keykin.ads.results import shrunk_rates
from keykin.ads.store.account import Account, Level, Negative, Results
from keykin.ads.upload_files import Change
from keykin.audit.terms import described
from keykin.core.records import Ad, Match
from keykin.rewrite.answers import Rewrite


class Duplicate(msgspec.Struct):
    """A keyword that several ad groups bid on with one match type. `ads` has the best first, as has `results`."""

    keyword: str
    match: Match | None
    ads: list[str]
    results: list[Results | None]
    evidence: str
    changes: list[Change]


class BlockedKeyword(msgspec.Struct):
    """One keyword and one negative. `holder` is the ad id, campaign or shared list that has the negative."""

    keyword: str
    ad: str
    negative: str
    level: Level
    holder: str
    evidence: str
    changes: list[Change]


class SilentKeyword(msgspec.Struct):
    keyword: str
    ads: list[str]
    rewrite: str | None = None
    evidence: str = "No impression."
    changes: list[Change] = []


def duplicates(account: Account) -> Iterator[Duplicate]:
    holders: dict[tuple[str, str], list[Ad]] = defaultdict(list)
    for ad, keyword in account.live_keywords():
        holders[keyword, account.campaign(ad.id).platform or account.platform].append(ad)
    for (keyword, _), ads in holders.items():
        if len(ads) < 2:
            continue
        # A negative in one of the groups is how advertisers settle which of them serves.
        serving = [ad for ad in ads if not any(account.blocking(ad.id, keyword))]
        known: list[Match | None] = list(dict.fromkeys(m for ad in serving for m in ad.match_types.get(keyword, ())))
        for match in known or [None]:
            rivals = [ad for ad in serving if match in ad.match_types.get(keyword, [match])]
            if len(rivals) > 1:
                yield _duplicate(account, keyword, match, rivals)


def _duplicate(account: Account, keyword: str, match: Match | None, rivals: list[Ad]) -> Duplicate:
    totals = [account.keyword_totals.get((ad.id, keyword)) for ad in rivals]
    results = [Results(*total[3:7]) if total else None for total in totals]
    records = [(found.conversions or 0, found.clicks, found.impressions) if found else (0, 0, 0) for found in results]
    rates = shrunk_rates([record[0] for record in records], [record[1] for record in records])
    merits = [(rate * bool(record[0]), *record) for rate, record in zip(rates, records, strict=True)]
    order = sorted(range(len(rivals)), key=merits.__getitem__, reverse=True)
    best: dict[str, int] = {}
    changes = []
    for at in order:
        # Copies may be meant for different places or devices. One is paused only if that loses no click.
        ad, campaign = rivals[at], account.campaign(rivals[at].id).name
        beaten = any(records[best.setdefault(campaign, at)][:2]) and not any(records[at][:2])
        if beaten and campaign and ad.id in account.measured_ads and match and keyword in ad.match_types:
            changes.append(account.change("pause_keyword", ad.id, keyword, match))
    evidence = f"In {len(rivals)} ad groups" + (f" as {match} match." if match else ".")
    if (total := totals[order[0]]) and (first := results[order[0]]) and first.impressions:
        evidence += f" It does best in {rivals[order[0]].id}: {described(first, total.currency)}."
    if len(best) > 1:
        evidence += " Campaigns compete only where their targeting overlaps."
    return Duplicate(keyword, match, [rivals[at].id for at in order], [results[at] for at in order], evidence, changes)


def blocked_keywords(account: Account) -> Iterator[BlockedKeyword]:
    for ad, keyword in account.live_keywords():
        for negative in account.blocking(ad.id, keyword):
            yield _blocked(account, ad, keyword, negative)


def _blocked(account: Account, ad: Ad, keyword: str, negative: Negative) -> BlockedKeyword:
    (text, _, match), level, holder = negative
    where = {"ad group": "its ad group", "account": "the account"}.get(level, f"the {level} {holder}")
    evidence, changes = f"The {match} negative “{text}” of {where} blocks it.", []
    if match == "exact" and "exact" not in ad.match_types.get(keyword, ()):
        evidence += " Unless it is exact match, it still serves other searches."
    elif level in ("list", "account"):
        evidence += " Other campaigns may need that negative, so settle this by hand."
    else:
        changes = [account.change("remove_negative", ad.id, text, match, campaign_wide=level == "campaign")]
    return BlockedKeyword(keyword, ad.id, negative.keyword.marked, level, holder, evidence, changes)


def silent_keywords(account: Account) -> list[SilentKeyword]:
    """Those that a keyword report covers and that had no impression, in any ad or as a search term."""
    ads = defaultdict(list)
    for ad, keyword in account.live_keywords():
        if ad.id in account.measured_ads and not account.was_shown(keyword):
            ads[keyword].append(ad.id)
    return [SilentKeyword(*silent) for silent in ads.items()]


def with_rewrite(silent: SilentKeyword, rewrite: Rewrite, changes: list[Change]) -> SilentKeyword:
    evidence = f"No impression. “{rewrite.keyword}”: {rewrite.snippet}" if rewrite.snippet else silent.evidence
    return SilentKeyword(silent.keyword, silent.ads, rewrite.keyword, evidence, changes)
