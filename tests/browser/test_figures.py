"""Imported figures, from the store to the panel and back to the log."""

from contextlib import closing
from datetime import date

import pytest
from playwright.sync_api import expect

from browser.kit.log import Log
from browser.kit.market import market
from browser.kit.panel import Panel, accessibility_violations, eventually
from browser.kit.servers import serving_demo
from keykin.access.grants import create_token
from keykin.ads.store.ads import changing
from keykin.ads.store.queries import Estimate, SearchTerm, save_estimates, save_search_terms
from keykin.core.backend import Backend
from keykin.core.records import PUBLIC
from keykin.core.settings import Settings
from support.markets import build_market

JUNE, YEAR = (date(2026, 6, 1), date(2026, 6, 30)), (date(2025, 7, 1), date(2026, 6, 30))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with closing(Backend(Settings(home=tmp_path_factory.mktemp("figures")))) as backend:
        with changing(backend.store) as connection:
            save_search_terms(connection, [SearchTerm("acme", "", "clogs", *JUNE, 900, 40, 60, 3, None, "EUR")])
            save_estimates(
                connection,
                [
                    Estimate(PUBLIC, "laces", *YEAR, 5000, 0.5, 2, "USD", "high"),
                    Estimate(PUBLIC, "clogs", *YEAR, 1000),
                    Estimate("rival", "socks", *YEAR, 77_000),
                ],
            )
        build_market(backend, market(), ["synonyms"])
        with serving_demo(backend, create_token(backend.store, "advertiser", "acme")) as url:
            yield backend, url


def open_sorted(page, url, name, order):
    page.goto(f"{url}/demo/")
    panel = Panel(page).ready()
    page.type("#keywords", "sneakers\n")
    panel.round(1)
    panel.element.get_by_label(name, exact=True).select_option(label=order)
    assert panel.round(2)[:2] == ["laces", "clogs"]
    return panel


def test_figures_are_shown_sorted_and_forecast_and_the_log_has_the_rank_on_screen(page, home):
    log = Log(home[0].store)
    page.set_viewport_size({"width": 360, "height": 1400})
    panel = open_sorted(page, home[1], "Sort", "Highest volume")
    for words in "volume 5K/month", "bid $0.50 – $2.00", "high competition":
        expect(panel.row("laces")).to_contain_text(words)
    for words in "Your search terms", "900 impr.", "40 clicks", "cost €60.00", "3 conv.":
        expect(panel.row("clogs")).to_contain_text(words)
    panel.says("Planner: Jul 1, 2025 – Jun 30, 2026 · Your search terms: Jun 1 – 30, 2026")
    expect(panel.element.locator(".searches")).to_have_count(0)
    assert panel.element.locator(".list").evaluate("list => list.scrollWidth <= list.clientWidth")
    whole_or_half = """rows => rows.filter(row => {
      const [{ top, height }, list] = [row, row.closest(".list")].map(one => one.getBoundingClientRect());
      return top + height / 2 <= list.bottom;
    }).length"""
    eventually(page, lambda: log.seen().get(2), panel.rows.evaluate_all(whole_or_half))

    forecast = panel.element.locator(".forecast")
    panel.rows.nth(2).get_by_role("checkbox").check()
    expect(forecast).to_be_hidden()
    expect(panel.element.get_by_label("Sort", exact=True)).to_be_disabled()
    for keyword in "laces", "clogs":
        panel.row(keyword).get_by_role("checkbox").check()
    forecast.locator("summary").press("Enter")
    panel.says("Expect 74–229 clicks a month, costing $22 – $352 and €45 – €79 Data for 2 of the 3 ticked.")
    panel.says("90% range")
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert accessibility_violations(page, "keykin-panel") == []
    panel.add("clogs")
    eventually(page, lambda: log.events()[-1], ("accepted", "clogs", 2, 2))
    assert not log.rows()[-1].mismatch


def test_portuguese(page, home):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setUserAgentOverride", {"userAgent": "Chromium", "acceptLanguage": "pt-BR"})
    panel = open_sorted(page, home[1], "Ordenar", "Maior volume")
    expect(panel.row("clogs")).to_contain_text("custo € 60,00")
    panel.row("clogs").get_by_role("checkbox").check()
    panel.says("Espere 30–53 cliques por mês")
