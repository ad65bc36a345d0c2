"""The settings page, accounts, and keeping the token from pages."""

from playwright.sync_api import expect

from browser.kit.editors import PLAIN
from browser.kit.panel import Panel, accessibility_violations, eventually
from browser.kit.servers import answer, document, problem
from browser.kit.settings import add_account
from keykin.access.grants import create_token, token_number
from keykin.access.store import revoke_token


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
    expect(settings.get_by_text("Your token was not accepted")).to_have_count(0)
    relay.come_back()
    settings.get_by_label("Backend address").fill("keykin")
    test.click()
    expect(settings.get_by_text("starts with https://")).to_be_visible()


def test_a_wrong_address_is_not_saved_by_a_test_and_loses_nothing_when_it_is(page, visit, settings, relay, log):
    visit()
    relay.go_down()
    page.type("#field", "one\n")
    settings.get_by_text("Waiting to be sent: 1").wait_for()
    relay.interfere = lambda path, _: None if path.startswith("/api") else relay.HANG_UP
    address = settings.get_by_label("Backend address")
    address.fill(f"{relay.url}/api")
    settings.get_by_role("button", name="Test connection").click()
    settings.get_by_text("No answer from").wait_for()
    settings.reload()
    expect(address).to_have_value(relay.url)

    address.fill(f"{relay.url}/api")
    for reply in None, answer(hello="world"), problem(403):
        relay.reset()
        relay.interfere = lambda path, _, reply=reply: reply if path.startswith("/api") else relay.HANG_UP
        settings.get_by_role("button", name="Save").click()
        eventually(page, lambda: any(path.startswith("/api/v1/sessions") for path, _ in relay.requests), True)
    relay.come_back()
    address.fill(relay.url)
    settings.get_by_role("button", name="Save").click()
    eventually(page, lambda: log.keywords("typed"), ["one"])
    expect(settings.get_by_text("Waiting to be sent")).to_have_count(0)


def test_an_open_ad_keeps_its_client_until_the_user_moves_it(page, visit, settings, served, relay, log):
    settings.get_by_label("Token").fill(create_token(served.store, "advertiser", "bolt"))
    settings.get_by_role("button", name="Add account").dblclick()
    expect(settings.get_by_role("radio", name="bolt")).to_be_checked()
    panel = visit()
    page.type("#field", "one\n")
    settings.get_by_role("radio", name="acme").check()
    panel.says("This ad stays with bolt")
    assert accessibility_violations(page, "keykin-panel") == []
    page.type("#field", "two\n")
    page.click("button:text-is('Save')")
    panel.says("Ad recorded")
    panel.button("Move to acme").click()
    page.type("#field", "three\n")
    owners = {"one": "bolt", "two": "bolt", "three": "acme"}
    eventually(page, lambda: {row.keyword: row.advertiser for row in log.rows()}, owners)
    assert [log.session_of(ad) for ad in log.ads()] == [log.rows()[0][0]]
    expect(panel.element.locator(".question")).to_have_count(0)
    expect(settings.get_by_role("radio")).to_have_count(2)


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
    settings.reload()
    expect(settings.get_by_role("radio", name="bolt Token not accepted")).to_be_checked()
    add_account(settings, create_token(served.store, "advertiser", "bolt"))
    assert panel.round(1)
    eventually(page, lambda: [(row.keyword, row.advertiser) for row in log.rows()], [("sneakers", "bolt")])
    expect(settings.get_by_role("radio")).to_have_count(2)


def test_support_staff_get_a_badge_and_force_a_method(page, visit, settings, served, log):
    panel = visit()
    expect(panel.element.get_by_label("Method")).to_have_count(0)
    add_account(settings, create_token(served.store, "support", "acme"))
    panel.button("Move to acme (Test)").click()
    expect(panel.element.locator(".badge")).to_have_text("Test")
    code = panel.ready().element.locator(".code").inner_text()
    panel.element.get_by_label("Method").select_option("legacy")
    expect(panel.ready().element.locator(".code")).not_to_have_text(code)
    page.type("#field", "sneakers\n")
    eventually(page, lambda: [(row.method, row.test) for row in log.rows()], [("legacy", True)])


def test_without_an_account_or_the_site_nothing_is_sent(page, visit, settings, site, relay, token, log, drained):
    panel = visit()
    drained()
    settings.get_by_role("button", name="Remove acme").click()
    panel.says("Not connected")
    relay.reset()
    page.type("#field", "sneakers\n")
    settings.get_by_role("button", name=f"Remove {site.url}").click()
    expect(panel.element).to_have_count(0)
    for _ in "as it was left", "freshly loaded":
        settings.get_by_label("editor’s address").fill(f"{site.url}/some/page")
        settings.get_by_role("button", name="Add site").click()
        panel.says("Not connected")
        settings.get_by_role("button", name=f"Remove {site.url}").click()
        expect(panel.element).to_have_count(0)
        visit(wait=False)
        page.wait_for_timeout(300)
        expect(panel.element).to_have_count(0)
    assert relay.requests == []
    add_account(settings, token)
    eventually(page, lambda: log.keywords("typed"), ["sneakers"])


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
