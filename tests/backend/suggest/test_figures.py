from datetime import date, timedelta
from typing import get_args

import msgspec
import pytest
from scipy.stats import chi2

from keykin.ads.store.ads import changing
from keykin.ads.store.performance import Totals, read_totals, save_performance
from keykin.ads.store.queries import Estimate, SearchTerm, read_queries, save_estimates, save_queries, save_search_terms
from keykin.core.cache import Cache
from keykin.core.records import METHODS, PUBLIC, Ad, Query
from keykin.suggest.build import build_model
from keykin.suggest.commands.suggest import SORTS
from keykin.suggest.corpus import gather
from keykin.suggest.figures import Figures, has_figures, in_order
from keykin.suggest.methods import BuildOptions
from keykin.suggest.suggester import Suggester
from keykin.suggest.types import Forecast, MarketFigures, OwnFigures, Request, Sort, Suggestion
from support.markets import build_market

JUNE, JULY = (date(2026, 6, 1), date(2026, 6, 30)), (date(2026, 7, 1), date(2026, 7, 30))
YEAR, UNDATED = (date(2025, 7, 1), date(2026, 6, 30)), (date.min, date.max)
SOFAS = ["sofa", "corner sofa", "leather sofa", "sofa bed", "velvet sofa"]
TERMS = [
    SearchTerm("acme", "a", "corner sofa", *JUNE, 500, 30, 45.0, 2.0, currency="EUR"),
    SearchTerm("acme", "b", "corner sofa", *JULY, 400, 10, 15.0, 1.0, currency="EUR"),
]
ESTIMATES = [
    Estimate(PUBLIC, "leather sofa", *YEAR, 5000, 0.5, 2.0, "USD", "high"),
    Estimate("acme", "velvet sofa", *YEAR, 700, 0.25, 1.0, "EUR", "low"),
]
# As `read_queries` gives them.
QUERIES = [
    Query("corner sofa", 900, "acme"),
    Query("velvet sofa", 700, "acme"),
    Query("leather sofa", 5000, None),
    Query("sofa outlet", 60, None),
]


def suggester_of(queries, *figures):
    ads = [Ad(f"s{n}", f"shop-{n}", [*SOFAS, f"thing {n}"]) for n in range(4)]
    ads += [Ad(f"o{n}", f"shop-{n % 4}", [f"trade {n % 5}", f"tool {n % 5}", f"item {n}"]) for n in range(20)]
    return Suggester(build_model(gather(ads, queries, *figures), BuildOptions()), Cache(None), 2)


@pytest.fixture(scope="module")
def suggester():
    return suggester_of(QUERIES, TERMS, ESTIMATES, [Totals("acme", "a", "sofa bed", 80, 4, 6.0, None, None, "EUR")])


def rows(suggester, method, advertiser, **more):
    return {row.keyword: row for row in suggester.suggest(method, Request(["sofa"], **more), advertiser).suggestions}


def figured(text, terms=(), estimates=(), keywords=(), searches=None):
    row = Suggestion(text, 1, "why", searches=searches)
    Figures(gather([], [], terms, estimates, keywords).figures).attach([row], "acme", "en")
    return row


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_figures_with_their_source_and_period(suggester, method):
    found = rows(suggester, method, "acme")
    assert found["corner sofa"].own == OwnFigures("search_terms", 40, 900, 60, 3, "EUR", JUNE[0], JULY[1])
    assert found["sofa bed"].own == OwnFigures("keywords", 4, 80, 6, None, "EUR")
    assert found["leather sofa"].market == MarketFigures("public_planner", 5000, 0.5, 2, "high", "USD", *YEAR)
    assert found["velvet sofa"].market == MarketFigures("planner", 700, 0.25, 1, "low", "EUR", *YEAR)


def test_another_advertiser_is_told_the_same_as_if_the_figures_did_not_exist(suggester):
    without = suggester_of(QUERIES[2:], [], ESTIMATES[:1])
    for method in METHODS:
        for other in "shop-0", "newcomer", "default":
            for sort in None, *get_args(Sort):
                found = rows(suggester, method, other, sort=sort)
                assert found == rows(without, method, other, sort=sort)
                assert found["leather sofa"].market.volume == 5000


@pytest.mark.parametrize("method", ["legacy", "blend"])
def test_only_a_logs_count_is_called_searches(suggester, method):
    for language in "en", "pt":
        found = rows(suggester, method, "acme", language=language)
        assert {text: row.searches for text, row in found.items() if row.searches} == {"sofa outlet": 60}
        assert not [row for row in found.values() if any(n in row.reason for n in ("900", "700", "5,000", "5.000"))]


def test_a_log_with_more_searches_than_impressions_keeps_its_count():
    assert figured("corner sofa", TERMS, searches=2000).searches == 2000
    clicks_alone = figured("x", [SearchTerm("acme", "", "x", *JUNE, 0, 7)], searches=7)
    assert (clicks_alone.searches, clicks_alone.own.impressions, clicks_alone.own.cost) == (None, None, None)


def test_a_logs_count_is_shown_beside_higher_impressions_and_volumes(any_backend):
    store = any_backend.store
    with changing(store) as connection:
        save_search_terms(connection, TERMS)
        save_estimates(connection, ESTIMATES)
        save_queries(connection, [("corner sofa", 12), ("velvet sofa", 700)], "acme")
        save_queries(connection, [("leather sofa", 1), ("corner sofa", 70)], None)
    logs = suggester_of(read_queries(store), TERMS, ESTIMATES)
    found = rows(logs, "blend", "acme")
    # One search in a public log could be anyone's.
    assert [found[f"{kind} sofa"].searches for kind in ("corner", "velvet", "leather")] == [70, 700, None]
    assert "900" not in found["corner sofa"].reason
    assert rows(logs, "blend", "shop-0")["velvet sofa"].searches is None


def test_a_keywords_results_have_the_days_of_its_ads_reports_and_a_forecast(any_backend):
    store, winter = any_backend.store, (date(2026, 1, 1), date(2026, 1, 30))
    with changing(store) as connection:
        save_performance(connection, [("acme", "a", "other", *winter, 5, 0, None, None, None, "")])
        save_performance(connection, [("acme", "a", "x", JUNE[0], JUNE[0], 900, 40, 60.0, None, None, "EUR")], JUNE)
    row = figured("x", keywords=read_totals(store))
    assert row.own == OwnFigures("keywords", 40, 900, 60, None, "EUR", winter[0], JUNE[1])
    assert row.forecast == figured("corner sofa", TERMS).forecast


def test_a_sorted_list_is_numbered_as_it_is_shown(suggester):
    found = list(rows(suggester, "synonyms", "acme", sort="volume").values())
    assert [row.keyword for row in found[:2]] == ["leather sofa", "velvet sofa"]
    assert [row.rank for row in found] == list(range(1, len(found) + 1))
    first = {sort: next(iter(rows(suggester, "synonyms", "acme", sort=sort))) for sort in ("competition", "clicks")}
    assert first == {"competition": "velvet sofa", "clicks": "corner sofa"}


def test_themes_stand_together_and_costs_are_compared_within_a_currency():
    costs = [(None, None), (5, "USD"), (900, "JPY"), (0, "USD"), (7, "USD")]
    ideas = [
        Suggestion(str(n), 0, "", theme=theme, own=OwnFigures("keywords", 1, cost=cost, currency=currency))
        for n, (theme, (cost, currency)) in enumerate(zip([None, "b", "a", "b", None], costs, strict=True))
    ]
    assert "".join(row.keyword for row in in_order(ideas, "theme")) == "13204"
    assert "".join(row.keyword for row in in_order(ideas, "cost")) == "24130"
    many = [Suggestion(str(n), 0, "", theme="ab"[n % 2]) for n in range(24)]
    assert "".join(row.theme for row in in_order(many, "theme")) == "a" * 10 + "b" * 10 + "aabb"


def test_the_forecast_from_results_is_the_poisson_interval_for_a_month():
    forecast = figured("corner sofa", TERMS).forecast
    exact = [chi2.ppf(0.05, 80) / 4, chi2.ppf(0.95, 82) / 4]
    assert forecast.clicks == pytest.approx(exact, rel=0.01)
    assert forecast.cost == pytest.approx([1.5 * clicks for clicks in exact], rel=0.01)
    assert (forecast.basis, forecast.currency) == ("results", "EUR")


def test_the_forecast_from_planner_takes_the_accounts_click_rate():
    assert figured("leather sofa", [], ESTIMATES).forecast == Forecast("planner", (40, 160), (20, 320), "USD")
    keen = [SearchTerm("acme", "", "x", *JUNE, 99_900, 9996)]
    assert figured("leather sofa", keen, ESTIMATES).forecast.clicks == (100, 400)


def test_a_report_by_day_counts_its_quiet_days_but_not_the_months_between_imports():
    days = [JUNE[0] + timedelta(n) for n in (0, 5, 10, 15, 20, 25, 29)]
    daily = [SearchTerm("acme", "", "x" if day == days[1] else "y", day, day, 900, 40) for day in days]
    winter = SearchTerm("acme", "", "y", date(2026, 1, 1), date(2026, 1, 30), 1, 0)
    assert figured("x", [*daily, winter]).forecast.clicks == figured("corner sofa", TERMS).forecast.clicks


def test_what_is_not_known_is_not_shown():
    undated = figured("x", [SearchTerm("acme", "", "x", *UNDATED, 90, 9, 3.0)], [Estimate("acme", "x", *UNDATED, None)])
    assert msgspec.to_builtins(undated.own) == {"source": "search_terms", "clicks": 9, "impressions": 90, "cost": 3}
    assert undated.market is undated.forecast is None
    mixed = figured("corner sofa", [TERMS[0], TERMS[1]._replace(currency="USD")])
    assert (mixed.own.clicks, mixed.own.cost, mixed.forecast.cost) == (40, None, None)
    assert not has_figures(gather([], QUERIES, [], [], [Totals("acme", "a", "", 5, 1, None)]).figures)


def test_the_command_shows_and_sorts_what_was_imported(keykin, backend):
    planner, terms = keykin.folder / "planner.csv", keykin.folder / "terms.csv"
    planner.write_text(
        "Keyword,Currency,Avg. monthly searches,Competition,Top of page bid (low range),Top of page bid (high range)\n"
        "leather sofa,USD,5000,High,0.5,2\n"
    )
    terms.write_text(
        'Search terms report\n"June 1, 2026 - June 30, 2026"\n'
        "Search term,Currency code,Impr.,Clicks,Cost,Conversions\ncorner sofa,EUR,900,40,60,3\n"
    )
    keykin.run("import", "queries", planner, terms)
    build_market(backend, [], ["synonyms", "legacy"])
    shown = " ".join(keykin.run("suggest", "sofa", "--method", "legacy", "--sort", "clicks").split())
    assert "2 leather sofa 5,000 0.50 to 2.00 USD high your file, no period given" in shown
    assert "1 corner sofa 900 40 60.00 EUR 3.0 search terms, 2026-06-01 to 2026-06-30" in shown
    assert "one of your search terms" in shown
    assert "searched" not in shown
    assert get_args(Sort) == SORTS
