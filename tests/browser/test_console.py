"""Each console page in Chromium, against the real server."""

import re
from contextlib import closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from browser.kit.chromium import launch
from browser.kit.panel import accessibility_violations
from keykin.access.grants import block_phrases, create_token
from keykin.ads.store.ads import changing
from keykin.ads.store.documents import save_documents
from keykin.core.backend import Backend
from keykin.core.records import Document
from keykin.core.settings import Settings
from keykin.ops.demo.loading import simulate
from keykin.rewrite.answers import Rewrite
from keykin.rewrite.store import add_proposal
from support.console import MARKUP
from support.markets import build_market, small_market
from support.product import Keykin, Session, http_client

PART = "zq-4410x"
SHOPS = ["Buy the {} Electric Kettle", "Electric Kettle {} - Free Shipping", "{} Steel Electric Kettle review"]
BROKEN_OR_CUT_OFF = r"""() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  for (const details of all("details")) details.open = true;
  const faults = all(".scroll, .kk-scroll").filter((box) => box.scrollWidth > box.clientWidth);
  for (const table of all("table")) {
    const texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const word of texts.currentNode.data.matchAll(/\w+([.,]\d+)*/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        if (range.getClientRects().length > 1) faults.push(word[0]);
      }
    }
  }
  faults.push(...all(".graph text").filter((label) => label.getBoundingClientRect().height < 11));
  return faults.map((fault) => fault.textContent?.trim().slice(0, 60) ?? fault);
}"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Markup stands wherever users' text can."""
    keykin = Keykin(tmp_path_factory.mktemp("console"))
    with closing(Backend(Settings(home=keykin.home))) as backend:
        store = backend.store
        build_market(backend, [*small_market(), {"id": "1", "advertiser": MARKUP, "keywords": [MARKUP, "red", "blue"]}])
        with changing(store) as connection:
            pages = [Document(f"{n}{MARKUP}", title.format(PART), MARKUP) for n, title in enumerate(SHOPS)]
            save_documents(connection, pages, None)
        add_proposal(store, MARKUP, MARKUP, Rewrite(MARKUP, 0.9, MARKUP), "bulk")
        block_phrases(store, [f"no {MARKUP}"])
        simulate(backend)
        admin, advertiser = create_token(store, "admin", MARKUP), create_token(store, "advertiser", MARKUP)
    with keykin.serving() as server, http_client(base_url=server.url) as http:
        session = Session(http, advertiser, keywords=[MARKUP])
        first = session.round("red", id="1")["suggestions"][0]["keyword"]
        session.log("accepted", first, 1, 1)
        session.publish("red", first, id=MARKUP, title=MARKUP)
        yield SimpleNamespace(url=f"{server.url}/console/", admin=admin, session=session, accepted=first, keykin=keykin)
    assert "kk_" not in keykin.log.read_text()
    assert "Traceback" not in keykin.log.read_text()


def sign_in(page, token):
    page.get_by_label("Token", exact=True).fill(token)
    press(page, "Sign in")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


@pytest.fixture(scope="module")
def signed_in(playwright, home):
    profile, clipboard = home.keykin.folder / "profile", ["clipboard-read", "clipboard-write"]
    with closing(launch(playwright, profile, base_url=home.url, permissions=clipboard)) as context:
        context.pages[0].goto("./")
        sign_in(context.pages[0], home.admin)
        yield context


@pytest.fixture
def page(signed_in):
    """Fails on a script error, and on anything that the content security policy had to stop."""
    tab, errors = signed_in.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    tab.on("dialog", lambda dialog: dialog.accept())
    yield tab
    tab.close()
    assert not errors


def test_every_page_keeps_markup_as_text_fits_a_phone_and_is_accessible(page, home):
    paths = ["./", "sessions", f"sessions/{home.session.id}", "suggestions?keywords=red", "graph?keywords=red%0Ablue"]
    paths += [f"rewrite?keyword={PART}", "review", "tokens", "blocked", "experiments", "report", "sign-in"]
    page.set_viewport_size({"width": 390, "height": 800})
    for number, path in enumerate(paths):
        page.emulate_media(color_scheme="dark" if number % 2 else "light")
        assert page.goto(path).ok
        assert page.locator("main img").count() == 0
        assert MARKUP in page.locator("main").inner_text() or path in paths[-3:], path
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        # Checking is slow, so the report's sections are left to its tests, and a table's first rows stand for all.
        page.locator(".kk-report section, tr:nth-child(n+4)").evaluate_all("all => all.forEach(one => one.remove())")
        assert accessibility_violations(page) == [], path


def test_the_playground_compares_methods_and_leads_to_the_graph(page):
    page.goto("suggestions")
    page.get_by_label("Keywords").fill("shoes\ntrainers")
    page.get_by_label("As advertiser").fill("shoes-1")
    page.get_by_label("Keywords").press("Control+Enter")
    for method in "blend", "synonyms", "legacy":
        expect(page.get_by_role("region", name=method)).to_contain_text(re.compile(r"\d ms.*jogging shoes", re.DOTALL))
    assert "csrf" not in page.url
    page.get_by_role("region", name="legacy").get_by_role("link", name="trail shoes").hover()
    expect(page.get_by_role("region", name="synonyms").locator(".lit")).to_contain_text("trail shoes")
    page.get_by_role("region", name="legacy").get_by_role("link", name="trail shoes").click()
    page.locator("svg.graph").get_by_role("link", name="sneakers").click()
    expect(page.locator(".node.seed text")).to_have_text("sneakers")
    expect(page.get_by_label("As advertiser")).to_have_value("shoes-1")


def test_a_list_too_long_for_an_address_is_posted(page):
    page.goto("suggestions")
    keywords = "\n".join(["red", *(f"keyword {number}" for number in range(1000))])
    page.get_by_label("Keywords").evaluate("(field, text) => field.value = text", keywords)
    press(page, "Compare")
    expect(page.get_by_role("region", name="synonyms")).to_contain_text("blue")
    assert "?" not in page.url


def test_a_rewrite_is_shown_step_by_step(page):
    page.goto("rewrite")
    page.get_by_label("Rare keyword").fill(PART)
    press(page, "Rewrite")
    expect(page.get_by_role("region", name="Result")).to_contain_text("electric kettle")
    page.get_by_label("Method").select_option("paper")
    press(page, "Rewrite")
    expect(page.get_by_role("region", name="Result")).to_contain_text("No rewrite")
    expect(page.get_by_role("group", name="Removed").first).to_contain_text("electric kettle")


def test_a_code_leads_to_the_replay_and_on_to_the_playground(page, home):
    page.goto("./")
    page.get_by_role("searchbox").fill(home.session.opened["code"].lower())
    press(page, "Look up")
    expect(page.locator("#round-1 .ranked .good")).to_contain_text(home.accepted)
    press(page, "Try in the playground")
    expect(page.get_by_label("Keywords")).to_have_value("red")
    expect(page.get_by_label("As advertiser")).to_have_value(MARKUP)


def test_a_rewrite_is_graded_and_the_grade_undone(page):
    page.goto("review")
    proposal = page.locator(".proposal", has_text=MARKUP)
    press(proposal, "Bad")
    expect(proposal).to_contain_text("withheld")
    press(proposal, "Undo")
    expect(proposal).not_to_contain_text("withheld")


def test_a_slow_double_click_acts_once(page):
    page.set_viewport_size({"width": 1280, "height": 400})
    page.goto("review")
    rows = page.locator(".proposal")
    waiting = rows.count()
    for row in rows.nth(1), rows.nth(2):
        row.get_by_role("button", name="Fair").hover()
        for _ in range(2):
            page.mouse.down()
            page.mouse.up()
            page.wait_for_timeout(650)
    page.goto("review")
    expect(rows).to_have_count(waiting - 2)


def test_words_and_numbers_stay_whole_and_no_column_is_out_of_sight(page, home):
    views = [(1280, "graph?keywords=red%0Akiwi%0Atrainers%0Asports+shoes"), (1280, "report?experiment=simulated")]
    for width, path in [*views, (360, f"sessions/{home.session.id}"), (360, "sessions")]:
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path)
        assert page.evaluate(BROKEN_OR_CUT_OFF) == [], path


def test_the_block_list_is_edited(page):
    page.goto("blocked")
    page.get_by_label("Phrases").fill("Casino")
    press(page, "Block")
    press(page, "Unblock casino")
    expect(page.locator(".chips li")).to_have_text([f"no {MARKUP}"])


def test_an_experiment_is_started_and_stopped_and_each_has_its_report(page):
    page.goto("experiments")
    page.get_by_label("Name").fill(MARKUP)
    press(page, "Start")
    press(page, "Stop")
    expect(page.get_by_role("button", name="Start")).to_be_visible()
    page.get_by_role("row", name=MARKUP).get_by_role("link", name="Report").click()
    expect(page.locator("h1")).to_contain_text(MARKUP)
    page.get_by_label("Traffic", exact=True).select_option("simulated")
    press(page, "Show")
    expect(page.locator(".kk-simulated")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "suggestion_ratio" in download.value.path().read_text()


def test_a_new_token_signs_in_where_it_was_headed_until_it_is_revoked(page, home):
    page.goto("tokens")
    page.get_by_label("Role").select_option("support")
    press(page, "Create token")
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    token, rows = page.evaluate("navigator.clipboard.readText()"), page.get_by_role("row").count()
    page.reload()
    expect(page.get_by_role("row")).to_have_count(rows)

    with closing(page.context.browser.new_context(base_url=home.url)) as elsewhere:
        colleague = elsewhere.new_page()
        colleague.goto("review?list=graded")
        sign_in(colleague, token)
        expect(colleague).to_have_url("review?list=graded")
        assert colleague.evaluate("document.cookie") == ""
        press(page.get_by_role("row", name="support"), "Revoke token 3")
        expect(page.get_by_role("row", name="support")).to_contain_text("revoked")
        colleague.reload()
        expect(colleague.locator("h1")).to_have_text("Sign in")
