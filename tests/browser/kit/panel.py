"""The panel as an advertiser uses it."""

import time

from playwright.sync_api import expect

from browser.kit.servers import ROOT

PATIENCE = 20
expect.set_options(timeout=PATIENCE * 1000)


class Panel:
    def __init__(self, page, frame=None):
        self.page = page
        self.element = (frame or page).locator("keykin-panel")
        self.rows = self.element.locator("[data-keyword]")

    def ready(self):
        expect(self.element.locator(".code")).not_to_be_empty()
        return self

    def button(self, name):
        return self.element.get_by_role("button", name=name, exact=True)

    def row(self, keyword):
        return self.element.locator(f'[data-keyword="{keyword}"]')

    def round(self, iteration):
        """Waits for this round, and gives its keywords."""
        expect(self.element.locator(".unseen")).to_contain_text(f" {iteration}. ")
        return self.keywords()

    def keywords(self):
        return self.rows.evaluate_all("rows => rows.map(row => row.dataset.keyword)")

    def add(self, keyword):
        self.button(f"Add {keyword}").click()
        expect(self.row(keyword)).to_have_attribute("data-state", "added")
        return keyword

    def says(self, words):
        expect(self.element.locator(".panel")).to_contain_text(words, use_inner_text=True)


def eventually(page, read, wanted, seconds=PATIENCE):
    """Waits while letting Playwright's events through, then compares."""
    deadline = time.monotonic() + seconds
    while read() != wanted and time.monotonic() < deadline:
        page.wait_for_timeout(20)
    assert read() == wanted, f"{read()} is not {wanted}"


def accessibility_violations(page, scope=None):
    if not page.evaluate("'axe' in window"):
        page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
    found = page.evaluate("scope => axe.run(scope ?? document)", scope)["violations"]
    return [(violation["id"], [node["html"] for node in violation["nodes"]]) for violation in found]
