"""One backend, one site and one Chromium with the real extension, shared by the tests in this folder."""

from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from browser.kit.chromium import launch, worker_of
from browser.kit.editors import PLAIN
from browser.kit.log import Log
from browser.kit.market import market
from browser.kit.panel import Panel, eventually
from browser.kit.servers import Relay, Site, document, serving
from keykin.access.grants import create_token
from keykin.core.backend import Backend
from keykin.core.settings import Settings
from keykin.ops.extension.packaging import write_extension
from support.markets import build_market
from support.product import Keykin, http_client

WAITING = """async () => {
  const { transact } = await import("/service/database.js");
  const handedOver = Object.keys(await chrome.storage.local.get()).filter((key) => key.startsWith("letters:"));
  return handedOver.length + (await transact("outbox", "readonly", (store) => store.count()));
}"""
RESET = """async () => {
  const { choose } = await import("/background/settings.js");
  await choose(() => ({ backend: "", logins: [], sites: [], removed: [] }));
}"""
FORGET = "key => import('/service/database.js').then(({remember}) => remember(key, {}))"


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def site():
    """Granted to the extension under its address, and on the backend's allow-list as `site.embedding`."""
    pages = Site()
    with serving(pages) as pages.url, serving(pages) as pages.public, serving(pages) as pages.embedding:
        yield pages


@pytest.fixture(scope="package")
def product(tmp_path_factory, site):
    return Keykin(tmp_path_factory.mktemp("product"), KEYKIN_ALLOWED_ORIGINS=site.embedding)


@pytest.fixture(scope="package")
def served(product):
    """The served home, opened in this process too."""
    with closing(Backend(Settings(home=product.home))) as opened:
        build_market(opened, market(), ["synonyms"])
        yield opened


@pytest.fixture(scope="package")
def relay(product, served):
    with product.serving() as server, http_client(base_url=server.url) as http:
        in_front = Relay(http)
        with serving(in_front) as in_front.url:
            yield in_front


@pytest.fixture(scope="package")
def token(served):
    return create_token(served.store, "advertiser", "acme")


@pytest.fixture(scope="package")
def extension(product, relay, site, token):
    write_extension(product.folder / "extension", relay.url, [site.url, site.public], token)
    return product.folder / "extension"


@pytest.fixture(scope="package")
def chromium(playwright, product, extension, site):
    public = f"--ip-address-space-overrides={site.public.removeprefix('http://')}=public"
    with closing(launch(playwright, product.folder / "profile", extension, [public])) as context:
        yield context


@pytest.fixture(scope="package")
def inside(chromium):
    """One of the extension's own pages, which outlives its worker."""
    page = chromium.new_page()
    page.goto(worker_of(chromium).url.replace("background/worker.js", "options/options.html"))
    page.get_by_text("acme").wait_for()
    return page


@pytest.fixture
def log(served):
    return Log(served.store)


@pytest.fixture
def drained(inside):
    """Waits until everything logged so far has reached the backend."""

    def wait():
        inside.wait_for_timeout(50)
        eventually(inside, lambda: inside.evaluate(WAITING), 0)

    return wait


@pytest.fixture
def page(chromium, inside, relay, site, log, drained):
    relay.reset()
    site.routes.clear()
    tab = chromium.new_page()
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    relay.come_back()
    drained()
    inside.evaluate(FORGET, f"site:{site.url}")
    assert not errors


@pytest.fixture
def settings(inside, page, relay, drained):
    """The settings page, for a test that changes them."""
    yield inside
    page.close()
    relay.come_back()
    drained()
    inside.evaluate(RESET)
    inside.reload()
    inside.get_by_text("acme").wait_for()


@pytest.fixture
def visit(page, site):
    """Opens a page with this body, and gives its panel once that has a publishing session."""

    def open_page(body=None, *, keywords="", path="/editor", origin=site.url, wait=True, **headers):
        site.routes[urlsplit(path).path] = document(body or PLAIN.format(keywords), **headers)
        page.goto(origin + path)
        return Panel(page).ready() if wait else Panel(page)

    return open_page
