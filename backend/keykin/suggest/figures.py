"""The numbers beside an idea: Keyword Planner's estimate, the advertiser's own results, and a forecast from them.

They lie in the model as mapped tables, each row under its text and its owner's name. A look-up names the advertiser
who asks, or the public, so it cannot reach another's row.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import count, islice
from math import isnan, sqrt
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import NDArray

from keykin.core.records import DEFAULT_LIMIT, MIN_PUBLIC_SEARCHES, PUBLIC, Language, Query
from keykin.suggest import reasons
from keykin.suggest.model import MISSING, Strings, pack_strings
from keykin.suggest.types import Arrays, Competition, Forecast, MarketFigures, OwnFigures, Sort, Suggestion

if TYPE_CHECKING:
    from keykin.ads.store.performance import Totals
    from keykin.ads.store.queries import Estimate, SearchTerm

MONTH = 30
# Half the normal quantile of a 90% interval: the root of a Poisson count has a deviation of one half.
_HALF_Z = 0.8225
# Assumptions of the forecast from Planner: the share of searches that show the ad, and the share of those clicked.
SHOWN_SHARES, USUAL_CLICK_RATE = (0.2, 0.8), 0.04
# An account's own click rate takes over from the usual one as it passes this many impressions.
_PRIOR_IMPRESSIONS = 100
# A report by day has no row for a quiet day, so a gap this short is part of its period.
_QUIET_DAYS = 7
_LEVELS: tuple[Competition, ...] = get_args(Competition)

# NaN stands for an unknown amount, and day 0 for an unknown period. A currency is its number in "figures.currencies".
_RESULT = np.dtype(
    [(name, np.int64) for name in ("impressions", "clicks", "counted")]
    + [("cost", float), ("conversions", float), ("currency", np.int32), ("is_term", bool), ("is_dated", bool)]
    # A keyword's own. A search term has its account's.
    + [(name, np.int32) for name in ("first_day", "last_day", "days")]
)
_ESTIMATE = np.dtype(
    [(name, float) for name in ("volume", "low_bid", "high_bid")]
    + [(name, np.int32) for name in ("currency", "competition", "first_day", "last_day")]
)
_ACCOUNT = np.dtype([("first_day", np.int32), ("last_day", np.int32), ("days", np.int32), ("click_rate", float)])


class Ledger:
    """Adds up the imported rows for a model. Search terms come first: a keyword's results serve where they lack."""

    def __init__(self) -> None:
        self._keys: dict[str, int] = defaultdict(count().__next__)
        self._currencies: dict[str, int] = defaultdict(count().__next__)
        self._rows: list[NDArray[np.float64]] = [np.empty((0, 7))]
        self._accounts: dict[str, tuple[int, int, int, float]] = {}
        self._periods: dict[int, tuple[int, int, int]] = {}

    def noting(self, advertiser: str, terms: Iterator["SearchTerm"]) -> Iterator["SearchTerm"]:
        """Passes on all of one advertiser's search terms, so that they are read only once."""
        periods: set[tuple[date, date]] = set()
        impressions, clicks = float(_PRIOR_IMPRESSIONS), _PRIOR_IMPRESSIONS * USUAL_CLICK_RATE
        while batch := list(islice(terms, 5000)):
            periods.update(row[3:5] for row in batch)
            rows = self._note((row, row.text, _is_dated(row.first_day, row.last_day)) for row in batch)
            shown, clicked = rows[rows[:, 1] > 0, 1:3].sum(axis=0)
            impressions, clicks = impressions + shown, clicks + clicked
            yield from batch
        self._accounts[advertiser] = *_covered(periods), min(clicks / impressions, 1)

    def arrays(self, estimates: Iterable["Estimate"], keywords: Iterable["Totals"], queries: Iterable[Query]) -> Arrays:
        """Nothing where there are no figures."""
        terms, keys = len(self._keys), self._keys
        others = (
            row for row in keywords if row.keyword and keys.get(_key(row.keyword, row.advertiser), terms) >= terms
        )
        while batch := list(islice(others, 5000)):
            numbers = self._note((row, row.keyword, bool(row.days)) for row in batch)[:, 0].astype(int).tolist()
            for key, row in zip(numbers, batch, strict=True):
                if row.first_day and row.last_day and row.days:
                    # Its ad groups are taken to have run side by side.
                    new = row.first_day.toordinal(), row.last_day.toordinal(), row.days
                    old = self._periods.get(key, new)
                    self._periods[key] = min(old[0], new[0]), max(old[1], new[1]), max(old[2], new[2])
        market = {
            _key(row.text, row.advertiser): (
                *row[4:7],
                self._currencies[row.currency],
                _LEVELS.index(row.competition) if row.competition else MISSING,
                *_covered([(row.first_day, row.last_day)])[:2],
            )
            for row in estimates
            if row.competition or row[4:7] != (None, None, None)
        }
        if not (keys or market):
            return {}
        sums = self._sums(terms)
        logged = self._logged(queries, sums["counted"].tolist()[:terms], market)
        return {
            **_pack("results", list(keys), sums),
            **_pack("logged", list(logged), np.array(list(logged.values()), [("searches", np.int64)])),
            **_pack("estimates", list(market), np.array(list(market.values()), _ESTIMATE)),
            **_pack("accounts", list(self._accounts), np.array(list(self._accounts.values()), _ACCOUNT)),
            **pack_strings("figures.currencies", list(self._currencies)),
        }

    def _logged(
        self, queries: Iterable[Query], counted: list[int], market: dict[str, tuple[Any, ...]]
    ) -> dict[str, tuple[int]]:
        """What the logs themselves say of each text for which someone has impressions or a volume."""
        impressions = dict(zip(self._keys, counted, strict=False))
        texts = {key.partition("\n")[0] for key in (*impressions, *market)}
        logged = {}
        for query in queries:
            if query.text in texts:
                key = _key(query.text, query.advertiser or PUBLIC)
                is_other = query.searches in (impressions.get(key), market.get(key, [None])[0])
                # Only an `Outcounted` query has both.
                searches = getattr(query, "logged", 0 if is_other else query.searches)
                if searches >= (1 if query.advertiser else MIN_PUBLIC_SEARCHES):
                    logged[key] = (searches,)
        return logged

    def _note(self, rows: Iterable[tuple["SearchTerm | Totals", str, bool]]) -> NDArray[np.float64]:
        keys, currencies = self._keys, self._currencies
        numbers = [
            (
                keys[_key(text, r.advertiser)],
                r.impressions,
                r.clicks,
                r.cost,
                r.conversions,
                currencies[r.currency],
                dated,
            )
            for r, text, dated in rows
        ]
        self._rows.append(np.array(numbers, float))
        return self._rows[-1]

    def _sums(self, terms: int) -> NDArray[Any]:
        key, impressions, clicks, cost, conversions, currency, is_dated = np.concatenate(self._rows).T
        key, sums = key.astype(np.intp), np.zeros(len(self._keys), _RESULT)

        def total(numbers: NDArray[Any]) -> NDArray[Any]:
            return np.bincount(key, np.nan_to_num(numbers), len(sums))

        sums["impressions"], sums["clicks"] = total(impressions), total(clicks)
        # What `read_queries` gives as a search term's count.
        sums["counted"][:terms] = total(np.where(impressions == 0, clicks, impressions))[:terms]
        for name, amounts in ("cost", cost), ("conversions", conversions):
            sums[name] = np.where(total(~np.isnan(amounts)), total(amounts), np.nan)
        sums["currency"][key] = currency
        # Two currencies have no sum, and the cost of only some of the clicks is not the cost.
        is_apart = (currency != sums["currency"][key]) | (np.isnan(cost) & (clicks > 0))
        sums["cost"][key[is_apart]] = np.nan
        sums["is_term"][:terms], sums["is_dated"] = True, total(is_dated == 0) == 0
        for name, values in zip(
            ("first_day", "last_day", "days"), zip(*self._periods.values(), strict=True), strict=False
        ):
            sums[name][list(self._periods)] = values
        return sums


class Figures:
    """Only for a model that `has_figures`."""

    def __init__(self, arrays: Arrays) -> None:
        self._result, self._estimate, self._account = (
            _finder(arrays, name) for name in ("results", "estimates", "accounts")
        )
        self._logged = _finder(arrays, "logged")
        self._currencies = Strings(arrays, "figures.currencies")

    def attach(self, suggestions: Iterable[Suggestion], advertiser: str, language: Language) -> None:
        *reported, click_rate = self._account(advertiser) or (0, 0, 0, USUAL_CLICK_RATE)
        for row in suggestions:
            keys = _key(row.keyword, advertiser), _key(row.keyword, PUBLIC)
            result, private, public = self._result(keys[0]), *map(self._estimate, keys)
            if not (result or private or public):
                continue
            first, last, days = result[-3:] if result and result[-1] else reported
            row.own = self._own(result, first, last) if result else None
            row.market = self._market(private, "planner") if private else self._market(public, "public_planner")
            row.forecast = _from_results(row.own, days) or _from_planner(row.market, click_rate)
            # A query's count is the highest of a log's, the impressions and the volume. Only a log's are searches.
            is_impressions = bool(result and row.searches == result[2])
            if row.searches and (is_impressions or any(one and row.searches == one[0] for one in (private, public))):
                (logged,) = max(map(self._logged, keys)) or (None,)
                origin = (reasons.IN_SEARCH_TERMS if is_impressions else reasons.IN_PLANNER)[language]
                told = reasons.searched(logged, language) if logged else origin
                row.reason, row.searches = row.reason.replace(reasons.searched(row.searches, language), told), logged

    def _own(self, result: tuple[Any, ...], first: int, last: int) -> OwnFigures:
        impressions, clicks, _, cost, conversions, currency, is_term, is_dated, *_ = result
        return OwnFigures(
            "search_terms" if is_term else "keywords",
            clicks,
            # Some reports have clicks alone.
            None if clicks and not impressions else impressions,
            _known(cost),
            _known(conversions),
            self._currencies[currency] or None,
            *(_days(first, last) if is_dated else ()),
        )

    def _market(self, estimate: tuple[Any, ...], source: Any) -> MarketFigures | None:
        if not estimate:
            return None
        volume, low_bid, high_bid, currency, competition, first, last = estimate
        return MarketFigures(
            source,
            None if isnan(volume) else int(volume),
            _known(low_bid),
            _known(high_bid),
            None if competition == MISSING else _LEVELS[competition],
            self._currencies[currency] or None,
            *_days(first, last),
        )


def has_figures(arrays: Arrays) -> bool:
    return "figures.logged" in arrays


def in_order(suggestions: Sequence[Suggestion], sort: Sort) -> list[Suggestion]:
    """Most first, but the lowest bid and competition. Ideas that tie, or lack the figure, keep the method's order."""
    themes = {theme: place for place, theme in enumerate(dict.fromkeys(row.theme for row in suggestions))}

    def place(row: Suggestion) -> tuple[bool, str, float]:
        market, currency = row.market, None
        value: float | None
        if sort == "theme":
            value = themes[row.theme] if row.theme else None
        elif sort == "competition":
            value = _LEVELS.index(market.competition) if market and market.competition else None
        elif sort == "bid":
            value, currency = (market.high_bid or market.low_bid, market.currency) if market else (None, None)
        else:
            most = getattr({"searches": row, "volume": market}.get(sort, row.own), sort, None)
            value, currency = most and -most, row.own.currency if row.own and sort == "cost" else None
        # Amounts are compared only within a currency.
        return (True, "", 0) if value is None else (False, currency or "", value)

    # The best ideas stay on the first page, which one theme's every wording would otherwise fill.
    first_page = DEFAULT_LIMIT if sort == "theme" else 0
    return sorted(suggestions[:first_page], key=place) + sorted(suggestions[first_page:], key=place)


def _from_results(own: OwnFigures | None, days: int) -> Forecast | None:
    """The 90% interval of the clicks so far, scaled to a month, at what a click has cost."""
    if not (own and own.clicks > 0 and own.first_day):
        return None
    low, high = (root**2 * MONTH / days for root in (sqrt(own.clicks) - _HALF_Z, sqrt(own.clicks + 1) + _HALF_Z))
    price = None if own.cost is None else own.cost / own.clicks
    return _forecast("results", (low, high), (price, price), own.currency)


def _from_planner(market: MarketFigures | None, click_rate: float) -> Forecast | None:
    if not (market and market.volume):
        return None
    low, high = (market.volume * share * click_rate for share in SHOWN_SHARES)
    return _forecast("planner", (low, high), (market.low_bid, market.high_bid), market.currency)


def _forecast(
    basis: Any, clicks: tuple[float, float], prices: tuple[float | None, float | None], currency: str | None
) -> Forecast:
    (low, high), (cheap, dear) = clicks, prices
    forecast = Forecast(basis, (round(low, 2), round(high, 2)))
    if cheap is not None and dear is not None:
        forecast.cost, forecast.currency = (round(low * cheap, 2), round(high * dear, 2)), currency
    return forecast


def _covered(periods: Iterable[tuple[date, date]]) -> tuple[int, int, int]:
    """The first and last day of the dated periods, and how many days they cover."""
    spans = sorted((first.toordinal(), last.toordinal()) for first, last in periods if _is_dated(first, last))
    days = end = 0
    for first, last in spans:
        start = end + 1 if first - end <= _QUIET_DAYS else first
        days, end = days + max(last - start + 1, 0), max(end, last)
    return spans[0][0] if spans else 0, end, days


def _is_dated(first: date, last: date) -> bool:
    return first != date.min and last != date.max


def _days(first: int, last: int) -> tuple[date, ...]:
    return (date.fromordinal(first), date.fromordinal(last)) if first else ()


def _known(amount: float) -> float | None:
    return None if isnan(amount) else round(amount, 2)


def _key(text: str, advertiser: str) -> str:
    """No keyword has a line break."""
    return f"{text}\n{advertiser}"


def _pack(name: str, keys: list[str], rows: NDArray[Any]) -> Arrays:
    return {f"figures.{name}": rows, **pack_strings(f"figures.{name}.keys", keys)}


def _finder(arrays: Arrays, name: str) -> Callable[[str], tuple[Any, ...]]:
    """Gives the row under a key, or an empty one."""
    rows, find = arrays[f"figures.{name}"], Strings(arrays, f"figures.{name}.keys").find
    return lambda key: () if not len(rows) or (at := find(key)) == MISSING else rows.item(at)
