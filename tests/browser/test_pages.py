"""Finding the right field, and staying with it, on awkward pages."""

import html

import pytest
from playwright.sync_api import expect

from browser.kit.panel import Panel, accessibility_violations, eventually
from browser.kit.servers import document

FIELD = '<label>Keywords <textarea id="field"></textarea></label>'
TRAPS = """<form action="/search"><input name="keywords"><button>Go</button></form>
<input type="search" aria-label="Keywords"> <input placeholder="Filter keywords">
<label>Negative keywords <textarea></textarea></label> <label>Keywords to exclude <input></label>
<fieldset><legend>Negatives</legend><label>Keywords <textarea></textarea></label></fieldset>
<h3>Negative keywords</h3><textarea aria-label="Enter or paste keywords"></textarea>
<form><label>Keywords <input></label><label>Status <input></label><button>Apply filters</button></form>
<label>Palavras-chave negativas <input></label> <label>Meta keywords <input></label>"""


def accept_one(panel, box, ending="\n"):
    box.press_sequentially(f"sneakers{ending}")
    first = panel.add(panel.round(1)[0])
    assert first in box.input_value()
    return first


@pytest.mark.parametrize(
    ("markup", "ending"),
    [
        ('<table><tr><td>Keywords:</td><td><input id="field"></td></tr></table>', ","),
        (
            '<div><span id="name">Search keywords</span><textarea id="field" aria-labelledby="name"></textarea></div>',
            "\n",
        ),
        ('<div><input id="field" name="adKeywords"><small>Separated by spaces</small></div>', " "),
    ],
)
def test_the_field_is_found_among_search_boxes_and_negatives(page, visit, markup, ending):
    accept_one(visit(TRAPS + markup), page.locator("#field"), ending)
    assert page.locator(":is(input, textarea):not(#field, keykin-panel *)").evaluate_all(
        "boxes => boxes.every(box => !box.value || box.type == 'checkbox')"
    )


def test_no_panel_and_no_request_without_a_field_or_a_grant(page, site, visit, relay):
    for body, origin in (TRAPS, site.url), (FIELD, site.embedding):
        panel = visit(body, origin=origin, wait=False)
        page.locator("textarea").last.press_sequentially("sneakers\n")
        page.wait_for_timeout(500)
        expect(panel.element).to_have_count(0)
    assert relay.requests == []


def test_the_user_points_at_an_ambiguous_field_once(page, visit):
    body = f'<label>Brand keywords <textarea></textarea></label>{FIELD}<label>Negative keywords <input id="no"></label>'
    panel = visit(body, path="/ads/1", wait=False)
    panel.says("Which field")
    assert accessibility_violations(page, "keykin-panel") == []
    panel.button("Point at the field").click()
    page.click("#no")
    panel.says("looks like a field for negative")
    panel.button("Point again").click()
    page.click("#field")
    panel.ready()
    accept_one(visit(body, path="/ads/2"), page.locator("#field"))


def test_the_ads_text_and_names_are_found_by_their_labels(page, visit, relay, log):
    values = {
        "Campaign name": "Spring",
        "Ad group": "Shoes",
        "Headline": "Run",
        "Description": "Far",
        "Excluded places": "Rome",
    }
    boxes = "".join(f'<label>{label} <input value="{value}"></label>' for label, value in values.items())
    panel = visit(f'<form onsubmit="return false">{boxes}{FIELD}<button>Cancel</button><button>Save</button></form>')
    accept_one(panel, page.locator("#field"))
    assert relay.bodies("/rounds")[0].items() >= {"title": "Run", "description": "Far"}.items()
    page.click("text=Cancel")
    page.wait_for_timeout(200)
    assert relay.bodies("/publish") == []
    page.click("text=Save")
    eventually(page, lambda: [(ad["ad"], ad["negatives"]) for ad in log.ads()], [("Spring / Shoes", None)])


def test_a_public_page_with_a_strict_policy(page, site, visit):
    policy = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    panel = visit(FIELD, origin=site.public, **policy)
    accept_one(panel, page.locator("#field"))
    expect(panel.element.locator(".panel")).to_have_css("border-radius", "12px")


@pytest.mark.parametrize("kind", ["src", "srcdoc"])
def test_a_field_in_a_frame(page, site, visit, kind):
    site.routes["/inner"] = document(FIELD)
    source = f"{site.public}/inner" if kind == "src" else html.escape(FIELD)
    outer = visit(f'<iframe width="700" height="700" {kind}="{source}"></iframe>', wait=False)
    frame = page.frame_locator("iframe")
    accept_one(Panel(page, frame).ready(), frame.locator("#field"))
    expect(outer.element).to_have_count(0)


def test_a_field_in_a_shadow_root(page, visit):
    panel = visit(f'<div><template shadowrootmode="open">{FIELD}</template></div>', wait=False)
    page.focus("#field")
    accept_one(panel.ready(), page.locator("#field"))


def test_late_fields_rerendering_and_in_app_navigation(page, visit, log):
    panel = visit('<div id="app"></div>', wait=False)
    render = f"text => {{ app.innerHTML = `{FIELD}`; field.value = text; field.focus() }}"
    page.wait_for_timeout(200)
    page.evaluate(render, "")
    panel.ready()
    page.keyboard.type("snea")
    page.evaluate(render, "snea")
    page.keyboard.type("kers\n")
    shown = panel.round(1)
    page.evaluate(render, "sneakers\n")
    panel.add(shown[0])

    page.evaluate("history.pushState(0, '', '/ads'); app.innerHTML = 'All ads'")
    expect(panel.element).to_be_hidden()
    page.evaluate("history.pushState(0, '', '/ads/2')")
    page.evaluate(render, "orange\n")
    expect(panel.rows).to_have_count(0)
    page.keyboard.type("blue\n")
    panel.round(1)
    expect(panel.element).to_have_count(1)
    eventually(
        page, log.events, [("typed", "sneakers", 0, None), ("accepted", shown[0], 1, 1), ("typed", "blue", 0, None)]
    )
    assert log.sessions() == [0, 0, 1]


@pytest.mark.parametrize("handler", ["this.value = this.value.slice(0, 12)", "this.value = this.value.slice(0, 9)"])
def test_a_write_that_the_editor_cuts_short_is_neither_left_nor_logged(page, visit, log, drained, handler):
    panel = visit(f'<label>Keywords <textarea id="field" oninput="{handler}"></textarea></label>')
    page.type("#field", "sneakers\n")
    panel.button(f"Add {panel.round(1)[0]}").click()
    panel.says("did not take")
    assert page.input_value("#field") == "sneakers\n"
    drained()
    assert log.events() == [("typed", "sneakers", 0, None)]
