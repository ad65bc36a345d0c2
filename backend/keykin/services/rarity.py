"""How common a keyword is, as far as one advertiser may know."""

import time
from datetime import date, timedelta
from functools import lru_cache

from keykin.rewrite.english import word_classes, zipf
from keykin.services.backend import Backend
from keykin.store.performance import WHOLE_AD, read_totals
from keykin.suggest.strings import MISSING

RECENT_DAYS = 90

# A keyword is common once this many people searched for it, or this many advertisers bid on it.
_COMMON_SEARCHES = 5
_COMMON_ADVERTISERS = 3
_IMPRESSIONS_SECONDS = 300


class Rarity:
    """One a process: `backend.part(Rarity)`."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._shown_at = lru_cache(32)(lambda advertiser, _period: self.impressions(advertiser)[1])

    def demand(self, keyword: str, advertiser: str) -> tuple[int, int]:
        """Its searches and its advertisers at the last build. What the privacy rule hides counts as none."""
        suggester = self._backend.suggester()
        if suggester is None:
            return 0, 0
        viewer = suggester.privacy.viewer(advertiser)
        query, bid = suggester.sources.queries.find(keyword), suggester.sources.keywords.find(keyword)
        return (
            0 if query == MISSING else int(viewer.searches[query]),
            0 if bid == MISSING else int(viewer.advertiser_counts[bid]),
        )

    def is_common(self, keyword: str, advertiser: str) -> bool:
        words = keyword.split()
        # With one account and no query log, nothing else would show that "running shoes" is common.
        if len(words) <= 2 and all(word_classes(word) and zipf(word) >= 3 for word in words):
            return True
        searches, advertisers = self.demand(keyword, advertiser)
        return searches >= _COMMON_SEARCHES or advertisers >= _COMMON_ADVERTISERS

    def impressions(self, advertiser: str) -> tuple[set[str], set[str]]:
        """The ads with recent figures for their keywords, and the keywords that had an impression."""
        measured, shown = set(), set()
        for totals in read_totals(self._backend.store, advertiser, date.today() - timedelta(RECENT_DAYS)):
            # An ad that was never shown had no keyword shown; one that was could owe it to any of them.
            if totals.keyword != WHOLE_AD or not totals.impressions:
                measured.add(totals.ad)
            if totals.impressions:
                shown.add(totals.keyword)
        return measured, shown

    def was_shown(self, keyword: str, advertiser: str) -> bool:
        """From figures that are at most five minutes old."""
        return keyword in self._shown_at(advertiser, time.monotonic() // _IMPRESSIONS_SECONDS)
