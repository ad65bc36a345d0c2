"""The panel without the extension."""

import json

from playwright.sync_api import expect

from browser.kit.panel import eventually
from browser.kit.servers import serving
from keykin.access.grants import create_token

PROFILE = {"name": "Ours", "field": "#terms", "separators": ";", "saved": {"selector": "output", "id_attribute": "id"}}


def editor(relay, token):
    return f"""<form onsubmit="this.insertAdjacentHTML('beforeend', '<output id=ad-7>Saved</output>'); return false">
    <input id="terms"><button>Save</button></form>
    <script type="module" src="{relay.url}/embed/keykin.js"
      data-token="{token}" data-profile="/profile.json"></script>"""


def test_an_allowed_site_with_its_own_profile_and_a_token_that_is_renewed(page, visit, site, served, relay, log):
    admin = {"Authorization": f"Bearer {create_token(served.store, 'admin', 'acme')}"}
    token = relay.http.post("/v1/tokens", json={"advertiser": "bolt", "seconds": 600}, headers=admin).json()["token"]
    site.routes["/profile.json"] = 200, {}, json.dumps(PROFILE).encode()
    panel = visit(editor(relay, "expired"), origin=site.embedding, wait=False)
    panel.says("Your token was not accepted")
    page.evaluate("token => document.querySelector('[data-token]').dataset.token = token", token)
    panel.ready().says("bolt")
    page.type("#terms", "sneakers;")
    first = panel.add(panel.round(1)[0])
    page.click("text=Save")
    eventually(
        page,
        lambda: [(ad["ad"], ad["keywords"], ad["confirmed"]) for ad in log.ads()],
        [("ad-7", ["sneakers", first], True)],
    )
    assert log.events() == [("typed", "sneakers", 0, None), ("accepted", first, 1, 1)]


def test_a_site_that_is_not_allowed_gets_no_panel(page, visit, site, relay, token):
    with serving(site) as elsewhere, page.expect_event("requestfailed"):
        panel = visit(editor(relay, token), origin=elsewhere, wait=False)
    expect(panel.element).to_have_count(0)
