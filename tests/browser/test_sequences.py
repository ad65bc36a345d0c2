"""Seeded random use of the real panel and backend. tests/extension/test_state.py plays many more, without them."""

import random

import pytest
from playwright.sync_api import expect

from browser.kit.editors import PLAIN
from browser.kit.market import FOOTWEAR
from browser.kit.panel import eventually
from browser.kit.settings import add_account
from keykin.access.grants import create_token

DRAFTS = """<script>
field.value = sessionStorage[location.pathname] ?? "";
field.oninput = () => (sessionStorage[location.pathname] = field.value);
</script>"""


class User:
    """Keeps its own account of whose the ad is and where each keyword came from."""

    def __init__(self, chance, page, visit, settings, relay):
        self.chance, self.page, self.visit, self.settings, self.relay = chance, page, visit, settings, relay
        self.active, self.ads, self.saves = "bolt", 0, []
        self.open_another()

    def load(self):
        self.panel = self.visit(PLAIN.format("") + DRAFTS, path=f"/ads/{self.ads}", wait=False)
        expect(self.panel.element.locator(".account")).to_have_text(self.account)

    def open_another(self):
        self.ads, self.account, self.field = self.ads + 1, self.active, {}
        self.load()

    def lose_the_draft(self):
        self.page.evaluate("sessionStorage.removeItem(location.pathname)")
        self.field = {}
        self.load()

    def type(self):
        keyword = self.chance.choice([word for word in FOOTWEAR[:-1] if word not in self.field])
        self.page.press("#field", "Control+End")
        self.page.keyboard.insert_text(keyword)
        self.page.keyboard.press("Enter")
        self.field[keyword] = "typed"

    def accept(self):
        self.relay.come_back()
        self.type()
        idea = self.panel.element.locator("[data-state=open]").first
        idea.hover()
        self.field[self.panel.add(idea.get_attribute("data-keyword"))] = "accepted"
        self.page.mouse.move(1100, 10)

    def save(self):
        self.type()
        self.page.get_by_role("button", name="Save", exact=True).press("Enter")
        self.saves.append((self.account, {keyword: origin for keyword, origin in self.field.items() if origin}))
        self.field = dict.fromkeys(self.field)

    def switch(self):
        self.active = "acme" if self.active == "bolt" else "bolt"
        self.settings.get_by_role("radio", name=self.active).check()
        expect(self.panel.button(f"Move to {self.active}")).to_have_count(int(self.active != self.account))

    def outage(self):
        self.relay.go_down()


@pytest.mark.parametrize("seed", range(2))
def test_the_log_explains_every_published_ad(page, visit, settings, served, relay, log, drained, seed):
    add_account(settings, create_token(served.store, "advertiser", "bolt"))
    expect(settings.get_by_role("radio", name="bolt")).to_be_checked()
    user = User(random.Random(seed), page, visit, settings, relay)
    steps = [user.type, user.accept, user.save, user.switch, user.load] * 3
    steps += [user.outage, user.outage, user.lose_the_draft, user.open_another]
    for step in [*user.chance.sample(steps, len(steps)), user.save]:
        step()
    relay.come_back()
    user.load()
    eventually(page, lambda: len(log.ads()), len(user.saves))
    drained()

    def explanation(ad):
        rows = [row for row in log.rows() if row.type in ("typed", "accepted") and row[0] == log.session_of(ad)]
        assert len({row.keyword for row in rows}) == len(rows)
        assert {row.keyword for row in rows} <= set(ad["keywords"])
        assert not any(row.mismatch for row in rows)
        return rows[0].advertiser, {row.keyword: row.type for row in rows}

    logged = [explanation(ad) for ad in log.ads()]
    for account in "acme", "bolt":
        assert [ad for ad in logged if ad[0] == account] == [ad for ad in user.saves if ad[0] == account]
