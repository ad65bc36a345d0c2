"""From an empty home to a file of chosen keywords, with no command but `serve`."""

import re
from contextlib import closing
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from browser.kit.chromium import launch, worker_of
from browser.kit.log import Log
from browser.kit.panel import Panel, accessibility_violations, eventually
from keykin.access.grants import create_token
from keykin.core.backend import Backend
from keykin.core.settings import Settings
from keykin.ops.extension.packaging import write_extension
from support.product import Keykin

PATTERNS = ["{} bikes", "cheap {} bikes", "{} bikes for sale", "buy {} bikes online", "best {} bikes", "{} bike shop"]
EXPORT = "Campaign\tAd Group\tCriterion Type\tKeyword\tStatus\n" + "".join(
    f"Bikes\t{kind.title()}\tPhrase\t{pattern.format(kind)}\tEnabled\n"
    for kind, patterns in {"road": 6, "mountain": 6, "folding": 6, "gravel": 2}.items()
    for pattern in PATTERNS[:patterns]
)
EXPORT += "Bikes\t\tCampaign Negative Phrase\tfor sale\tEnabled\nBikes\t\tCampaign Negative Exact\tgravel\tEnabled\n"
TERMS = "Campaign,Ad group,Search term,Impr.,Clicks,Cost,Conversions\nBikes,Road,carbon road bikes,900,40,20,8\n"
DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "dropped.csv"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def press(page, name, role="button"):
    """By keyboard."""
    page.get_by_role(role, name=name).first.press("Enter")


@pytest.fixture(scope="module")
def home(playwright, tmp_path_factory):
    """The first admin has uploaded an account, and the server has built from it."""
    keykin = Keykin(tmp_path_factory.mktemp("workspace"))
    with keykin.serving() as server, closing(launch(playwright, keykin.folder / "profile")) as context:
        page = context.pages[0]
        page.goto(re.search(r"http\S+first-admin\S+", keykin.log.read_text())[0])
        press(page, "Create the first admin")
        token = page.locator("#created").inner_text()
        press(page, "Open the workspace", "link")
        page.get_by_label("What is your account called?").fill("Bike & Co")
        press(page, "Continue")
        files = {"account.csv": EXPORT.encode("utf-16"), "terms.csv": TERMS.encode()}
        page.get_by_label("Choose files").set_input_files(
            [{"name": name, "mimeType": "text/csv", "buffer": content} for name, content in files.items()]
        )
        expect(page.get_by_text("Google Ads Editor export")).to_be_visible()
        assert accessibility_violations(page) == []
        press(page, "Import")
        page.get_by_role("link", name="See the audit").wait_for(timeout=180_000)
        with closing(Backend(Settings(home=keykin.home))) as backend:
            yield SimpleNamespace(context=context, url=f"{server.url}/console/workspace/", token=token, backend=backend)
    assert "Traceback" not in keykin.log.read_text()


@pytest.fixture
def page(home):
    tab, errors = home.context.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    tab.goto(home.url)
    yield tab
    tab.close()
    assert not errors


def test_chosen_keywords_are_logged_downloaded_and_pending_until_uploaded(page, home):
    log = Log(home.backend.store)
    assert page.request.get(home.url.replace("console/workspace/", "health")).json()["model"]
    press(page, "Gravel", "link")
    panel = Panel(page).ready()
    ideas = panel.round(1)
    assert log.events() == []
    chosen = [panel.add(ideas[0]), panel.add(ideas[2])]
    page.reload()
    expect(page.get_by_text("Your unsaved draft is back")).to_be_visible()
    Panel(page).ready()
    press(page, "Save to basket")
    expect(page.locator("#outcome")).to_contain_text("2 changes")
    eventually(page, lambda: [ad["ad"] for ad in log.ads()], ["Bikes / Gravel"])
    assert log.events() == [("accepted", chosen[0], 1, 1), ("accepted", chosen[1], 1, 3)]

    press(page, "Audit", "link")
    page.get_by_label("carbon road bikes").press("Space", timeout=60_000)
    press(page, "Add ticked to basket")
    press(page, "Basket 3", "link")
    with page.expect_download() as download:
        press(page, "Google Ads Editor")
    text = download.value.path().read_text("utf-8-sig")
    rows = [
        *(f"Bikes,Gravel,{keyword},Broad,Paused" for keyword in chosen),
        "Bikes,Road,carbon road bikes,Exact,Paused",
    ]
    assert text.splitlines() == ["Campaign,Ad Group,Keyword,Criterion Type,Status", *rows]
    expect(page.get_by_role("link", name="Pending 3")).to_be_visible()

    press(page, "Upload", "link")
    page.get_by_text("Drop files here").wait_for()
    page.wait_for_load_state()
    page.evaluate(DROP, text)
    press(page, "Import")
    page.get_by_role("link", name="Go to your ad groups").wait_for()
    press(page, "Basket", "link")
    expect(page.get_by_role("link", name="Pending 0")).to_be_visible()


def test_ideas_respect_the_campaigns_negatives_which_a_save_does_not_copy(page, home):
    press(page, "Gravel", "link")
    ideas = Panel(page).ready().round(1)
    assert "gravel" in ideas[0]
    assert not [idea for idea in ideas if "for sale" in idea]
    log = Log(home.backend.store)
    press(page, "Save to basket")
    eventually(page, lambda: [ad["negatives"] for ad in log.ads()], [None])

    page.goto(f"{home.url}group?campaign=Other&start=Folding bikes")
    panel = Panel(page).ready()
    blocked = next(idea for idea in panel.round(1) if "for sale" in idea)
    page.get_by_label("Campaign name").fill("Bikes")
    page.keyboard.press("Tab")
    expect(page.get_by_text("2 negatives from the campaign")).to_be_visible()
    expect(panel.button(f"Blocked by a negative keyword: {blocked}")).to_be_disabled()


def test_a_new_group_outlasts_its_login_and_gets_an_address_of_its_own(page, home):
    page.get_by_label("A headline or a web address").fill("Cargo bikes")
    press(page, "New ad group")
    Panel(page).ready()
    page.get_by_label("Keywords", exact=True).press_sequentially("cargo bikes\n")
    home.context.clear_cookies(name="keykin_console")
    press(page, "Save to basket")
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    page.get_by_label("Token").fill(home.token)
    press(page, "Sign in")
    expect(page.get_by_label("Keywords", exact=True)).to_have_value("cargo bikes\n")
    press(page, "Save to basket")
    expect(page.locator("#outcome")).to_contain_text("1 change to")
    page.reload()
    expect(page.locator("h1")).to_have_text("Cargo bikes")
    expect(page.get_by_text("Your unsaved draft is back")).to_be_hidden()


def test_every_page_fits_a_phone_and_is_accessible_in_the_dark_in_portuguese(home):
    options = {"locale": "pt-BR", "color_scheme": "dark", "viewport": {"width": 360, "height": 740}}
    with closing(home.context.browser.new_context(base_url=home.url, **options)) as context:
        page = context.new_page()
        page.goto("./")
        page.get_by_label("Token").fill(home.token)
        press(page, "Entrar")
        headings = {"./": "Grupos de anúncios", "group?ad=Bikes+/+Road": "Road", "upload": "Enviar"}
        for path, heading in (headings | {"audit": "Auditoria", "basket": "Cesta", "clients": "Clientes"}).items():
            page.wait_for_url("**/workspace/**")
            page.goto(path)
            expect(page.locator("h1")).to_have_text(heading)
            expect(page.locator("[data-live]")).to_have_count(0, timeout=120_000)
            page.wait_for_load_state()
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
            assert accessibility_violations(page) == [], path


def test_the_extension_leaves_the_editor_to_the_workspaces_own_panel(playwright, home, tmp_path):
    backend = home.url.removesuffix("/console/workspace/")
    write_extension(tmp_path / "extension", backend, [backend], create_token(home.backend.store, "advertiser", "acme"))
    with closing(launch(playwright, tmp_path / "profile", tmp_path / "extension")) as context:
        worker_of(context)
        context.add_cookies(home.context.cookies())
        page = context.new_page()
        with page.expect_request("**/rounds"):
            page.goto(f"{home.url}group?client=Bike+%26+Co&ad=Bikes+/+Gravel")
        assert Panel(page).round(1)
