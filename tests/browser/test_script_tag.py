"""The panel without the extension."""

import json

import pytest
from playwright.sync_api import expect

from browser.kit.panel import Panel, eventually
from browser.kit.servers import document, serving
from keykin.access.grants import create_token

PROFILE = {"name": "Ours", "field": "#terms", "separators": ";", "saved": {"selector": "output", "id_attribute": "id"}}


def editor(relay, token):
    return f"""<form onsubmit="this.insertAdjacentHTML('beforeend', '<output id=ad-7>Saved</output>'); return false">
    <input id="terms"><button>Save</button></form>
    <script type="module" src="{relay.url}/embed/keykin.js"
      data-token="{token}" data-profile="/profile.json"></script>"""


def tagged(relay, token, body):
    return body + f'<script type="module" src="{relay.url}/embed/keykin.js" data-token="{token}"></script>'


@pytest.fixture
def fresh(served):
    return lambda advertiser="bolt": create_token(served.store, "advertiser", advertiser, 600)


def owners(log):
    return [(row.keyword, row.advertiser) for row in log.rows()]


def test_an_allowed_site_with_its_own_profile_and_a_token_that_is_renewed(page, visit, site, served, relay, log):
    admin = {"Authorization": f"Bearer {create_token(served.store, 'admin', 'acme')}"}
    token = relay.http.post("/v1/tokens", json={"advertiser": "bolt", "seconds": 600}, headers=admin).json()["token"]
    site.routes["/profile.json"] = 200, {}, json.dumps(PROFILE).encode()
    panel = visit(editor(relay, "expired"), origin=site.embedding, wait=False)
    panel.says("Your token was not accepted")
    page.type("#terms", "sneakers;")
    renew = "token => document.querySelector('[data-token]').dataset.token = token"
    page.evaluate(renew, token)
    panel.ready().says("bolt")
    panel.round(1)
    page.evaluate(renew, create_token(served.store, "advertiser", "bolt", 600))
    page.wait_for_timeout(200)
    first = panel.add(panel.round(1)[0])
    page.click("button:text-is('Save')")
    eventually(
        page,
        lambda: [(ad["ad"], ad["keywords"], ad["confirmed"]) for ad in log.ads()],
        [("ad-7", ["sneakers", first], True)],
    )
    assert log.events() == [("typed", "sneakers", 0, None), ("accepted", first, 1, 1)]
    assert log.sessions() == [0, 0]


def test_a_site_that_is_not_allowed_gets_no_panel(page, visit, site, relay, token):
    with serving(site) as elsewhere, page.expect_event("requestfailed"):
        panel = visit(editor(relay, token), origin=elsewhere, wait=False)
    expect(panel.element).to_have_count(0)


@pytest.mark.parametrize("first_token", ["good", "expired", "unchecked"])
def test_a_save_confirmed_on_the_next_page_under_another_token(page, visit, site, relay, log, fresh, first_token):
    site.routes["/profile.json"] = 200, {}, json.dumps(PROFILE).encode()
    site.routes["/saved"] = document(tagged(relay, fresh(), '<output id="ad-8">Saved</output>'))
    if first_token == "unchecked":
        relay.interfere = lambda path, _: relay.HANG_UP if path.startswith("/v1") else None
    body = editor(relay, "long-expired" if first_token == "expired" else fresh())
    panel = visit(body.replace("onsubmit", 'action="/saved" data-unused'), origin=site.embedding, wait=False)
    panel.says({"good": "bolt", "expired": "not accepted", "unchecked": "Can’t reach"}[first_token])
    page.type("#terms", "zzq;")
    page.click("button:text-is('Save')")
    page.wait_for_url("**/saved?*")
    relay.come_back()
    eventually(page, lambda: [(ad["ad"], ad["keywords"]) for ad in log.ads()], [("ad-8", ["zzq"])])
    assert owners(log) == [("zzq", "bolt")]


def test_a_forms_save_leaves_at_once_although_the_next_page_has_no_panel(page, visit, site, relay, log, fresh):
    site.routes["/thanks"] = document("Thanks")
    form = '<form action="/thanks"><label>Keywords <input id="field"></label><button>Save</button></form>'
    visit(tagged(relay, fresh(), form), origin=site.embedding)
    page.type("#field", "zzq\n")
    eventually(page, lambda: ([ad["keywords"] for ad in log.ads()], owners(log)), ([["zzq"]], [("zzq", "bolt")]))


def test_work_under_a_dead_token_goes_to_a_later_user_only_on_their_word(page, visit, site, relay, log, fresh):
    field = '<label>Keywords <input id="field"></label>'
    visit(tagged(relay, "dead", field), origin=site.embedding, wait=False).says("not accepted")
    page.type("#field", "zzq,")
    page.wait_for_timeout(100)
    visit(tagged(relay, fresh("acme"), field), origin=site.embedding, path="/other").says("Whose is the work")
    assert log.events() == []
    Panel(page).button("Send as acme").click()
    eventually(page, lambda: owners(log), [("zzq", "acme")])


def test_the_next_user_of_a_tab_gets_their_own_account(page, visit, site, relay, log, fresh):
    for advertiser in "bolt", "acme":
        visit(tagged(relay, fresh(advertiser), '<label>Keywords <input id="field"></label>'), origin=site.embedding)
        page.type("#field", f"for {advertiser},")
    eventually(page, lambda: owners(log), [("for bolt", "bolt"), ("for acme", "acme")])


def test_a_profile_that_cannot_be_loaded_is_reported(visit, site, relay, token):
    visit(editor(relay, token), origin=site.embedding, wait=False).says("/profile.json: HTTP 404")
