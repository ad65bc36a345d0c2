"""One advertiser's account, read whole: what is live, which negatives apply where, and what got results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache, cached_property
from typing import Literal, NamedTuple

import msgspec
import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from keykin.ads.results import Numbers, expected_conversions, proven_waste
from keykin.ads.store.ads import ACCOUNT_LIST, read_ads, stored_ad_groups, stored_ads, stored_campaigns, stored_lists
from keykin.ads.store.performance import WHOLE_AD, Totals, performance, read_totals
from keykin.ads.store.queries import search_terms
from keykin.ads.upload_files import Action, Change, Platform
from keykin.core.records import Ad, Campaign, Match
from keykin.core.store.database import Store
from keykin.text.keywords import Keyword, Negatives, parse_usable
from keykin.text.words import stems

RECENT_DAYS = 90
_WITHOUT_KEYWORDS = ("shopping", "performance", "display", "video", "audience", "demand", "app", "auto")

Level = Literal["ad group", "campaign", "list", "account"]


class Negative(NamedTuple):
    """A negative, and the ad id, campaign or shared list that holds it."""

    keyword: Keyword
    level: Level
    holder: str


class Results(msgspec.Struct, frozen=True, gc=False):
    """What a keyword or some search terms brought. None is what the reports do not say."""

    impressions: int
    clicks: int
    cost: float | None
    conversions: float | None


class Account:
    """Each part is read when it is first used, and not again."""

    def __init__(self, store: Store, advertiser: str) -> None:
        self._store, self.advertiser = store, advertiser
        with store.catalogue.read() as connection:
            self.ad_groups = stored_ad_groups(connection, advertiser)
            self._campaigns = stored_campaigns(connection, advertiser)[advertiser]
        self._holders, self._matcher = cache(self._find_holders), cache(self._make_matcher)

    @cached_property
    def ads(self) -> dict[str, Ad]:
        """Without their negatives, which are kept once, by their holder, and not with every ad that they reach."""
        return {ad.id: msgspec.structs.replace(ad, negatives=[]) for ad in read_ads(self._store, self.advertiser)}

    @property
    def has_negatives(self) -> bool:
        return any(self._held.values())

    @cached_property
    def platform(self) -> str:
        """That of most campaigns, if any is known."""
        known = Counter(stored.campaign.platform for stored in self._campaigns.values() if stored.campaign.platform)
        return max(known, key=known.__getitem__, default="")

    @property
    def upload_platform(self) -> Platform:
        return "microsoft" if self.platform == "microsoft" else "google"

    def campaign(self, ad_id: str) -> Campaign:
        name = self.ad_groups[ad_id].campaign
        return self._campaigns[name].campaign if name in self._campaigns else Campaign(name)

    def is_live(self, ad_id: str) -> bool:
        """An ad that only a report names is taken to be as live as its campaign."""
        paused = ad_id in self.ads and self.ads[ad_id].status != "enabled"
        return not paused and self.campaign(ad_id).status == "enabled"

    def live_keywords(self) -> Iterator[tuple[Ad, str]]:
        return ((ad, keyword) for ad in self.ads.values() if self.is_live(ad.id) for keyword in ad.live_keywords)

    def blocking(self, ad_id: str, text: str) -> Iterator[Negative]:
        """Every negative that keeps this ad from showing for the text."""
        for level, holder in self._holders(ad_id):
            found: tuple[Keyword, ...] = ()
            while negative := self._matcher(level, holder, found).blocking(text):
                yield Negative(negative, level, holder)
                found += (negative,)

    def is_new(self, keyword: str) -> bool:
        """Whether no ad has it or its plural. A paused or removed keyword is not new: the advertiser has judged it."""
        return tuple(stems(keyword)) not in self._close_variants

    def takes_keywords(self, ad_id: str) -> bool:
        return self.is_live(ad_id) and not self.campaign(ad_id).type.startswith(_WITHOUT_KEYWORDS)

    def would_take(self, ad_id: str, keyword: str) -> bool:
        """Whether the keyword could serve, were it added to this ad."""
        return self.takes_keywords(ad_id) and not any(self.blocking(ad_id, keyword))

    def change(self, action: Action, ad_id: str, keyword: str, match: Match, *, campaign_wide: bool = False) -> Change:
        """`campaign_wide` moves a negative up to the ad's campaign, if that has a name."""
        ad_group = self.ad_groups[ad_id]
        if campaign_wide and ad_group.campaign:
            ad_group = ad_group._replace(group="", platform_id="")
        return Change(action, ad_group, keyword, match, self.campaign(ad_id).platform)

    @cached_property
    def search_terms(self) -> "SearchTerms":
        return SearchTerms(self._store, self)

    @cached_property
    def keyword_totals(self) -> dict[tuple[str, str], Totals]:
        """By ad and keyword, over the newest RECENT_DAYS that were imported."""
        query = sa.select(sa.func.max(performance.c.last_day)).where(performance.c.advertiser == self.advertiser)
        with self._store.catalogue.read() as connection:
            since = _recent_since(connection.scalar(query))
        return {(totals.ad, totals.keyword): totals for totals in read_totals(self._store, self.advertiser, since)}

    @cached_property
    def measured_ads(self) -> set[str]:
        """Those whose keywords have figures. An ad that was never shown had no keyword shown."""
        totals = self.keyword_totals.values()
        return {total.ad for total in totals if total.keyword != WHOLE_AD or not total.impressions}

    @cached_property
    def keyword_impressions(self) -> Counter[str]:
        impressions: Counter[str] = Counter()
        for (_, keyword), totals in self.keyword_totals.items():
            impressions[keyword] += totals.impressions * (keyword != WHOLE_AD)
        return +impressions

    @property
    def has_impressions(self) -> bool:
        return bool(self.keyword_impressions or self.search_terms.recent.any())

    def was_shown(self, text: str) -> bool:
        """Whether it had a recent impression anywhere in the account, as a keyword or as a search term."""
        number = self.search_terms.numbers.get(text)
        return text in self.keyword_impressions or (number is not None and self.search_terms.recent[number] > 0)

    @cached_property
    def _held(self) -> dict[tuple[Level, str], list[Keyword]]:
        with self._store.catalogue.read() as connection:
            lists = stored_lists(connection, self.advertiser)[self.advertiser]
            held: dict[tuple[Level, str], list[str]] = {
                **{("ad group", ad.id): ad.negatives for ad in stored_ads(connection, self.advertiser)},
                **{("campaign", name): stored.negatives for name, stored in self._campaigns.items()},
                **{("account" if name == ACCOUNT_LIST else "list", name): texts for name, texts in lists.items()},
            }
        return {holder: parse_usable(texts) for holder, texts in held.items()}

    @cached_property
    def _close_variants(self) -> set[tuple[str, ...]]:
        return {tuple(stems(keyword)) for ad in self.ads.values() for keyword in ad.keywords}

    def _find_holders(self, ad_id: str) -> list[tuple[Level, str]]:
        campaign = self.ad_groups[ad_id].campaign
        holders: list[tuple[Level, str]] = [("ad group", ad_id), ("campaign", campaign), ("account", ACCOUNT_LIST)]
        if campaign in self._campaigns:
            holders += [("list", name) for name in self._campaigns[campaign].lists]
        return [holder for holder in holders if self._held.get(holder)]

    def _make_matcher(self, level: Level, holder: str, without: tuple[Keyword, ...]) -> Negatives:
        return Negatives(negative for negative in self._held[level, holder] if negative not in without)


class SearchTerms:
    """Each distinct search term with its sums over all ads and periods. The arrays run parallel to `texts`."""

    def __init__(self, store: Store, account: Account) -> None:
        stored, own = search_terms.c, search_terms.c.advertiser == account.advertiser
        numbers: dict[str, int] = {}
        ad_numbers: dict[str, int] = {}
        parts = [np.empty((9, 0))]
        with store.catalogue.read() as connection:
            currency = sa.func.nullif(stored.currency, "")
            spans = sa.func.min(stored.first_day), sa.func.max(stored.last_day), sa.func.min(currency)
            first, last, lowest, highest = connection.execute(sa.select(*spans, sa.func.max(currency)).where(own)).one()
            flags = stored.last_day >= _recent_since(last), stored.state == "added", stored.state == "excluded"
            query = sa.select(*stored["text", "ad", "impressions", "clicks", "cost", "conversions"], *flags).where(own)
            # The driver's own rows: SQLAlchemy's cost as much again.
            result = connection.execute(query)
            while batch := result.cursor.fetchmany(5000):
                texts, ads, *figures = zip(*batch, strict=True)
                keys = _numbered(texts, numbers), _numbered(ads, ad_numbers)
                parts.append(np.array([*keys, *figures], float))
        terms, ads_of_rows, impressions, clicks, cost, conversions, recent, added, excluded = np.hstack(parts)
        del parts
        terms, ads_of_rows = terms.astype(np.intp), ads_of_rows.astype(np.intp)

        def by_term(values: Numbers) -> Numbers:
            return np.bincount(terms, np.nan_to_num(values), len(numbers)).astype(float)

        self.numbers, self.texts = numbers, list(numbers)
        self.first_day: date | None = None if first == date.min else first
        self.last_day: date | None = None if last == date.max else last
        # Amounts in several currencies cannot be added up.
        self.has_cost = lowest == highest and not np.isnan(cost).all()
        self.currency: str = (lowest or "") if self.has_cost else ""
        cost = np.nan_to_num(cost) * self.has_cost
        self.impressions, self.clicks, self.cost = by_term(impressions), by_term(clicks), by_term(cost)
        # Recent impressions. Some reports have clicks alone.
        self.conversions, self.recent = by_term(conversions), by_term(np.maximum(impressions, clicks) * recent)
        self.added, self.excluded = by_term(added) > 0, by_term(excluded) > 0

        # A report without the column says nothing of conversions, which is not the same as none.
        tracked, conversions = ~np.isnan(conversions), np.nan_to_num(conversions)
        self.tracked = by_term(tracked) > 0
        self._ads = list(ad_numbers)
        campaigns = np.unique([account.ad_groups[ad].campaign for ad in self._ads], return_inverse=True)[1]
        self.expected = by_term(
            expected_conversions(clicks * tracked, cost * tracked, conversions, campaigns[ads_of_rows])
        )
        self.wasteful = proven_waste(self.expected, self.conversions, float(self.conversions.sum()))

        order = np.lexsort((-clicks, -conversions, terms))
        self._ads_of_rows = ads_of_rows[order]
        self._first_rows = np.searchsorted(terms[order], np.arange(len(numbers) + 1))

    def ads(self, term: int) -> list[str]:
        """The ads that it reached, the one where it did best first. A report without ad groups gives the id ""."""
        rows = self._ads_of_rows[self._first_rows[term] : self._first_rows[term + 1]]
        return [self._ads[ad] for ad in dict.fromkeys(rows.tolist())]

    def results(self, terms: int | NDArray[np.intp]) -> Results:
        """Of one term, or of several together."""
        figures = [
            column[terms] for column in (self.impressions, self.clicks, self.cost, self.conversions, self.tracked)
        ]
        impressions, clicks, cost, conversions, tracked = map(
            float, figures if np.isscalar(terms) else map(np.sum, figures)
        )
        return Results(
            int(impressions),
            int(clicks),
            round(cost, 2) if self.has_cost else None,
            round(conversions, 2) if tracked else None,
        )


def _numbered(texts: Sequence[str], numbers: dict[str, int]) -> list[int]:
    return [numbers.setdefault(text, len(numbers)) for text in texts]


def _recent_since(last_day: date | None) -> date:
    """Counted back from the newest figures, so that an old report is still read. All time ends today."""
    return max(min(last_day or date.max, date.today()), date.min + timedelta(RECENT_DAYS)) - timedelta(RECENT_DAYS)
