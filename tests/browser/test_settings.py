"""The settings page, accounts, and keeping the token from pages."""

import pytest
from playwright.sync_api import expect

from browser.kit.editors import PLAIN
from browser.kit.panel import Panel, accessibility_violations, eventually
from browser.kit.servers import document
from keykin.access.grants import create_token, token_number
from keykin.access.store import revoke_token

RESET = """async () => {
  const { choose } = await import("/background/settings.js");
  await choose(() => ({ backend: "", logins: [], sites: [], removed: [] }));
}"""


@pytest.fixture
def settings(inside, page, drained):
    yield inside
    drained()
    inside.evaluate(RESET)
    inside.reload()
    inside.get_by_text("acme").wait_for()


def add_account(settings, token, name=""):
    settings.get_by_label("Token").fill(token)
    settings.get_by_label("Name").fill(name)
    settings.get_by_role("button", name="Add account").click()


def test_test_connection_and_mistakes(settings, relay):
    test = settings.get_by_role("button", name="Test connection")
    test.click()
    expect(settings.get_by_text("Connected as acme.")).to_be_visible()
    add_account(settings, "mistyped")
    expect(settings.get_by_text("Your token was not accepted")).to_be_visible()
    expect(settings.get_by_role("radio")).to_have_count(1)
    assert accessibility_violations(settings) == []
    relay.go_down()
    test.click()
    expect(settings.get_by_text(f"No answer from {relay.url}")).to_be_visible()
    relay.come_back()
    settings.get_by_label("Backend address").fill("keykin")
    test.click()
    expect(settings.get_by_text("starts with https://")).to_be_visible()


def test_an_agency_switches_clients_and_each_keeps_its_own_events(page, visit, settings, served, relay, log):
    add_account(settings, create_token(served.store, "advertiser", "bolt"), "Bolt Ltd")
    expect(settings.get_by_role("radio", name="Bolt Ltd")).to_be_checked()
    panel = visit()
    panel.says("Bolt Ltd")
    relay.go_down()
    page.type("#field", "one\n")
    settings.get_by_role("radio", name="acme").check()
    panel.says("acme")
    page.type("#field", "two\n")
    relay.come_back()
    eventually(page, lambda: {row.keyword: row.advertiser for row in log.rows()}, {"one": "bolt", "two": "acme"})


def test_events_wait_under_a_bad_token_and_leave_with_its_replacement(page, visit, settings, served, relay, log):
    doomed = create_token(served.store, "advertiser", "bolt")
    add_account(settings, doomed)
    expect(settings.get_by_role("radio", name="bolt")).to_be_checked()
    panel = visit()
    revoke_token(served.store, token_number(served.store, doomed))
    eventually(page, lambda: relay.http.get("/v1/me", headers={"Authorization": f"Bearer {doomed}"}).status_code, 401)
    page.type("#field", "sneakers\n")
    panel.says("Your token was not accepted")
    assert log.events() == []
    add_account(settings, create_token(served.store, "advertiser", "bolt"))
    assert panel.round(1)
    eventually(page, lambda: [(row.keyword, row.advertiser) for row in log.rows()], [("sneakers", "bolt")])
    expect(settings.get_by_role("radio")).to_have_count(2)


def test_support_staff_get_a_badge_and_force_a_method(page, visit, settings, served, log):
    panel = visit()
    expect(panel.element.get_by_label("Method")).to_have_count(0)
    add_account(settings, create_token(served.store, "support", "acme"))
    panel.says("Test")
    code = panel.ready().element.locator(".code").inner_text()
    panel.element.get_by_label("Method").select_option("legacy")
    expect(panel.ready().element.locator(".code")).not_to_have_text(code)
    page.type("#field", "sneakers\n")
    eventually(page, lambda: [(row.method, row.test) for row in log.rows()], [("legacy", True)])


def test_without_an_account_or_the_site_nothing_is_sent(page, visit, settings, site, relay, drained):
    panel = visit()
    drained()
    settings.get_by_role("button", name="Remove acme").click()
    panel.says("Not connected")
    relay.reset()
    page.type("#field", "sneakers\n")
    settings.get_by_role("button", name=f"Remove {site.url}").click()
    expect(panel.element).to_have_count(0)
    visit(wait=False)
    page.wait_for_timeout(300)
    expect(panel.element).to_have_count(0)
    assert relay.requests == []

    settings.get_by_label("editor’s address").fill(f"{site.url}/some/page")
    settings.get_by_role("button", name="Add site").click()
    settings.get_by_text(f"Added {site.url}.").wait_for()
    visit(wait=False).says("Not connected")


def test_a_site_that_is_granted_later(page, settings, relay):
    """The backend's own address stands in for it: the browser would ask about any other, and tests cannot answer."""
    relay.interfere = lambda path, _: document(PLAIN.format("")) if path == "/editor" else None
    settings.get_by_label("editor’s address").fill(relay.url)
    settings.get_by_role("button", name="Add site").click()
    eventually(page, lambda: len(settings.evaluate("chrome.scripting.getRegisteredContentScripts()")), 1)
    page.goto(f"{relay.url}/editor")
    Panel(page).ready().says("acme")


def test_a_page_cannot_read_the_token(page, visit, inside, extension, token):
    panel = visit()
    page.type("#field", "sneakers\n")
    panel.round(1)
    files = [path.relative_to(extension).as_posix() for path in extension.rglob("*") if path.is_file()]
    seen = page.evaluate(
        """async ([base, files]) => {
          dispatchEvent(new Event("pagehide"));
          const fetched = files.map((file) => fetch(base + file).then((reply) => reply.text(), () => ""));
          return [
            document.documentElement.outerHTML, document.querySelector("keykin-panel").shadowRoot.innerHTML,
            JSON.stringify([sessionStorage, localStorage, await indexedDB.databases()]), ...await Promise.all(fetched),
          ].join();
        }""",
        [inside.url.removesuffix("options/options.html"), files],
    )
    assert "parseKeyword" in seen, "the web-accessible files should have been read"
    assert token not in seen


def test_the_popup_lists_the_accounts(page, inside):
    page.goto(inside.url.replace("options.html", "popup.html"))
    expect(page.get_by_role("radio", name="acme")).to_be_checked()
    assert accessibility_violations(page) == []
