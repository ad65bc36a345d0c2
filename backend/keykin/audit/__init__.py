"""What to add, exclude or fix in one advertiser's account. It reads nobody else's results, and changes nothing."""

from collections.abc import Iterator
from datetime import date

import msgspec

from keykin.access.grants import blocked_phrases
from keykin.ads.store.account import Account
from keykin.ads.upload_files import Change, Platform
from keykin.audit.keywords import (
    BlockedKeyword,
    Duplicate,
    SilentKeyword,
    blocked_keywords,
    duplicates,
    silent_keywords,
    with_rewrite,
)
from keykin.audit.terms import Addition, CostlyTerm, Exclusion, costliest_terms, negatives_to_add, terms_to_add
from keykin.core.backend import Backend
from keykin.core.errors import UnavailableError
from keykin.rewrite.rare import new_keywords
from keykin.rewrite.rewriter import Rewriter

# Each list of an audit, and its heading.
TITLES = {
    "add": "Search terms to add as keywords",
    "exclude": "Negatives to add",
    "costly": "Costliest search terms without a conversion",
    "duplicates": "Keywords that compete in several ad groups",
    "blocked": "Keywords that your own negatives block",
    "silent": "Keywords with no impression",
}
MOST_REWRITTEN = 500

_KEYWORDS = "a Google Ads Editor export or a Microsoft bulk file", "ads"
_SEARCH_TERMS = "a search terms report with clicks, cost and conversions", "queries"
_KEYWORD_REPORT = "a keyword report with impressions", "performance"


class Missing(msgspec.Struct):
    """A list that cannot be made, the report that it needs, and that report's kind for `keykin import`."""

    list: str
    report: str
    kind: str


class Audit(msgspec.Struct, kw_only=True):
    """Each row has a `keyword`, its `ad` or `ads`, a sentence of `evidence` and, except in `costly`, its `changes`."""

    add: list[Addition]
    exclude: list[Exclusion]
    costly: list[CostlyTerm]
    duplicates: list[Duplicate]
    blocked: list[BlockedKeyword]
    silent: list[SilentKeyword]
    missing: list[Missing]
    notes: list[str]
    # These three are the search terms'. A day is None where a report names no period.
    first_day: date | None
    last_day: date | None
    currency: str
    # Whose upload file suits most of the campaigns.
    platform: Platform

    @property
    def changes(self) -> list[Change]:
        rows = self.add, self.exclude, self.duplicates, self.blocked, self.silent
        return list(dict.fromkeys(change for found in rows for row in found for change in row.changes))


def audit(backend: Backend, advertiser: str) -> Audit:
    account = Account(backend.store, advertiser)
    terms = account.search_terms
    found = Audit(
        add=list(terms_to_add(account, blocked_phrases(backend))),
        exclude=list(negatives_to_add(account)),
        costly=list(costliest_terms(account)),
        duplicates=list(duplicates(account)),
        blocked=sorted(blocked_keywords(account), key=lambda row: not row.changes),
        silent=silent_keywords(account),
        missing=list(_missing(account)),
        notes=list(_notes(account)),
        first_day=terms.first_day,
        last_day=terms.last_day,
        currency=terms.currency,
        platform=account.upload_platform,
    )
    try:
        if found.silent:
            _rewrite_silent(backend, account, found)
    except UnavailableError as error:
        found.notes.append(f"Silent keywords are listed without rewrites. {error}")
    return found


def _rewrite_silent(backend: Backend, account: Account, found: Audit) -> None:
    if len(found.silent) > MOST_REWRITTEN:
        found.notes.append(f"Only {MOST_REWRITTEN} silent keywords were rewritten. `keykin rewrite --rare` does all.")
    first = found.silent[:MOST_REWRITTEN]
    rewrites = backend.part(Rewriter).best_without_the_web(account, [silent.keyword for silent in first])
    excluded = [change for row in found.exclude for change in row.changes]
    planned = [change for row in found.add for change in row.changes] + excluded
    changes = new_keywords(account, {row.keyword: row.ads for row in first}, rewrites, planned)
    for at, silent in enumerate(first):
        if rewrite := rewrites.get(silent.keyword):
            added = [changes[silent.keyword][1]] if silent.keyword in changes else []
            found.silent[at] = with_rewrite(silent, rewrite, added)


def _missing(account: Account) -> Iterator[Missing]:
    terms, has_keywords = account.search_terms, any(ad.keywords for ad in account.ads.values())
    if not (terms.clicks.any() or terms.conversions.any()):
        yield Missing("add", *_SEARCH_TERMS)
    if not terms.tracked.any():
        yield Missing("exclude", *_SEARCH_TERMS)
    if not (terms.tracked.any() and terms.has_cost):
        yield Missing("costly", f"{_SEARCH_TERMS[0]}{', all in one currency' * bool(terms.tracked.any())}", "queries")
    if not has_keywords:
        yield from (Missing(name, *_KEYWORDS) for name in ("duplicates", "blocked", "silent"))
    elif not account.has_negatives:
        yield Missing("blocked", f"{_KEYWORDS[0]} that has your negative keywords", "ads")
    if not account.measured_ads:
        yield Missing("silent", *_KEYWORD_REPORT)


def _notes(account: Account) -> Iterator[str]:
    terms = account.search_terms
    if terms.tracked.any() and not terms.conversions.any():
        yield "No search term has converted, so none can be shown to be worse than another. Check conversion tracking."
    if terms.texts and not any(ad.keywords for ad in account.ads.values()):
        yield "No keywords are imported, so terms to add and negatives could not be held against them."
    unmeasured = {ad.id for ad, _ in account.live_keywords()} - account.measured_ads
    if unmeasured and account.measured_ads:
        yield f"Live ad groups not searched for silent keywords, as no keyword report covers them: {len(unmeasured):,}."
