"""Ideas from the ad's page, for a business that Keykin has never seen."""

import re
import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from browser.kit.editors import PLAIN
from browser.kit.log import Log
from browser.kit.panel import Panel, accessibility_violations, eventually
from browser.kit.servers import answer, serving, serving_demo
from keykin.access.grants import create_token
from keykin.core.backend import Backend
from keykin.core.settings import Settings, from_environment
from support.pages import PLUMBER

# What the page sells, and what it says besides. Both lists are model-written.
ON_OFFER = r"plumb|pipe|boiler|drain|leak|shower|radiator|power flushing|kitchen tap"
NOT_ON_OFFER = r"cookie|apprentice|gutter|sofa|window|vans|contact|call|choose|peace|web design|friendly|trusted"


class Shop:
    """A tradesman's site, whose page comes only once it is `released`."""

    def __init__(self):
        self.released, self.asked = threading.Event(), []

    def __call__(self, _method, target, _headers, _body):
        self.asked.append(target)
        if target == "/plumbing" and self.released.wait(10):
            return 200, {"Content-Type": "text/html"}, PLUMBER.encode()
        return 404, {}, b""


@pytest.fixture
def shop():
    site = Shop()
    with serving(site) as site.url:
        yield site


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.setenv("KEYKIN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("KEYKIN_FETCH_ALLOW", "127.0.0.1")
    with closing(Backend(from_environment(Settings))) as backend:
        yield backend


@pytest.fixture
def panel(page, empty):
    with serving_demo(empty, create_token(empty.store, "advertiser", "halvorne")) as url:
        page.goto(f"{url}/demo/")
        yield Panel(page).ready()
        page.goto("about:blank")


def test_a_url_alone_leads_to_a_published_ad_with_20_good_keywords(page, panel, empty, shop):
    log = Log(empty.store)
    expect(panel.button("Ideas from this page")).to_have_count(0)
    page.fill("[name=url]", f"{shop.url}/plumbing")
    panel.button("Ideas from this page").click()
    panel.says("on their way")
    expect(panel.element.get_by_text("No ideas yet")).to_have_count(0)
    shop.released.set()
    offered = panel.round(2)

    themes = panel.element.locator(".theme").all_inner_texts()
    assert len(themes) == len(set(themes))
    assert {"Burst Pipe Repair", "Blocked Drains", "Showers"} <= set(themes)
    assert accessibility_violations(page, "keykin-panel") == []
    panel.element.get_by_label("Select all").check()
    panel.button("Add 20 selected").click()
    panel.says("Added 20 keywords")
    page.click(".publish")
    eventually(page, lambda: [ad["keywords"] for ad in log.ads()], [offered])
    assert [text for text in offered if not re.search(ON_OFFER, text) or re.search(NOT_ON_OFFER, text)] == []
    assert [service for service in ON_OFFER.split("|")[:6] if service not in " ".join(offered)] == []
    assert log.events() == [("accepted", keyword, 2, rank) for rank, keyword in enumerate(offered, 1)]
    assert not any(row.mismatch for row in log.rows())


def test_the_page_is_fetched_on_the_click_and_its_ideas_are_offered_without_moving_a_row(page, panel, shop):
    page.fill("[name=url]", f"{shop.url}/plumbing")
    page.type("#keywords", "emergency plumber\n")
    assert panel.round(1)
    assert shop.asked == []
    panel.button("Ideas from this page").click()
    local = panel.round(2)
    panel.rows.first.hover()
    place = panel.rows.first.bounding_box()
    shop.released.set()
    panel.says("New ideas have arrived")
    assert (panel.keywords(), panel.rows.first.bounding_box()) == (local, place)
    panel.button("Show them").press("Enter")
    panel.round(3)
    panel.says("from your page")
    expect(panel.button("More ideas")).to_be_focused()
    page.keyboard.press("Enter")
    panel.round(4)
    panel.says("from your page")

    page.fill("[name=url]", f"{shop.url}/missing")
    panel.button("More ideas").click()
    panel.round(5)
    assert "/missing" not in shop.asked
    panel.button("Ideas from this page").click()
    expect(panel.element.locator(".notice.warning")).to_contain_text("page")
    assert panel.round(6) == local


def test_the_extension_follows_a_round_that_is_pending_and_shows_every_problem(page, visit, relay):
    ideas = [{"keyword": "clogs", "rank": 1, "reason": "why"}]
    answers = {
        "rounds": answer(iteration=1, suggestions=ideas, pending=True, problems=["<b>One</b> is down."]),
        "outside": answer(iteration=2, arrived=True, pending=True, problems=["Of another round."]),
    }
    relay.interfere = lambda path, _: answers.get(path.rpartition("/")[2])
    panel = visit(PLAIN.format(""))
    page.type("#field", "sneakers\n")
    eventually(page, lambda: len(relay.bodies("/outside")) > 1, True)
    panel.says("on their way")
    answers["outside"] = answer(iteration=1, arrived=True, pending=False, problems=["So is another."])
    expect(panel.element.locator(".notice.warning")).to_have_text(["<b>One</b> is down.", "So is another."])
    expect(panel.button("Show them")).to_be_visible()
    polls = len(relay.bodies("/outside"))
    page.wait_for_timeout(700)
    assert (len(relay.bodies("/outside")), len(relay.bodies("/rounds"))) == (polls, 1)
