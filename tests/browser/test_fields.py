"""Which fields are read, how their keywords are separated, and what the user can correct."""

import pytest
from playwright.sync_api import expect

from browser.kit.panel import accessibility_violations, eventually
from browser.kit.servers import answer

SAVE = "<button>Save</button>"
ROUTER = """<label><span id="words"></span> <textarea id="field"></textarea></label><button>Submit</button>
<script>(onhashchange = () => { words.textContent = location.hash.includes("ads") ? "Terms" : "Message" })()</script>"""
CHIPS = """<div><b>Keywords</b><div class="a1"><ul></ul><input id="field"></div></div><button>Save</button><script>
const list = document.querySelector("ul");
const model = () => [...list.children].map((chip) => chip.firstChild.data);
const chip = (text) => list.insertAdjacentHTML("beforeend", `<li>${text}<i onclick="parentNode.remove()">×</i></li>`);
field.onkeydown = (event) => {
  if (!["Enter", ","].includes(event.key)) return;
  event.preventDefault();
  chip(field.value);
  field.value = "";
};
</script>"""


def point(page, inside, selector):
    """As the toolbar's button does."""
    page.wait_for_timeout(300)
    inside.evaluate(
        "async url => chrome.tabs.sendMessage((await chrome.tabs.query({})).find(tab => tab.url == url).id, 'point')",
        page.url,
    )
    page.get_by_text("Click the keyword field").wait_for()
    page.click(selector)


def test_a_field_that_was_pointed_at_is_not_looked_for_on_another_route(page, visit, inside, log, drained):
    panel = visit(ROUTER, path="/app#/ads/new", wait=False)
    point(page, inside, "#field")
    panel.ready()
    page.evaluate("location.hash = '#/support'")
    expect(panel.element).to_be_hidden()
    page.type("#field", "please help\n")
    page.click("text=Submit")
    drained()
    assert (log.events(), log.ads()) == ([], [])


def test_pointing_wins_after_a_confirmation_and_holds_for_other_slugs(page, visit, inside):
    body = '<label>Terms that people search for <input id="field"></label>'
    panel = visit(body, path="/c/spring-sale/edit", wait=False)
    point(page, inside, "#field")
    panel.says("looks like a search box")
    panel.button("Use it").click()
    panel.ready()
    visit(body, path="/c/winter-sale/edit")
    page.type("#field", "sneakers,")
    assert panel.round(1)
    visit(body, path="/c/winter-sale/reports", wait=False)
    page.wait_for_timeout(400)
    expect(panel.element).to_have_count(0)


def test_a_field_pointed_at_in_the_first_release_is_still_found(visit, site, inside):
    keep = "key => import('/service/database.js').then(({remember}) => remember(key, {fields: {'/ads/*': '#field'}}))"
    inside.evaluate(keep, f"site:{site.url}")
    visit('<textarea id="field"></textarea>', path="/ads/7").says("Type a keyword")


def test_a_field_that_may_not_be_an_ads_sends_nothing(page, visit, relay):
    panel = visit('<label>Default keywords <input id="field"></label>' + SAVE, wait=False)
    for label in "Default keywords", "Article keywords":
        page.evaluate("label => document.querySelector('label').firstChild.data = label", label)
        page.type("#field", "sneakers,")
        page.click("text=Save")
    panel.says("Which field")
    assert relay.requests == []


def test_only_the_ads_own_text_is_sent_and_the_user_sees_and_corrects_it(page, visit, log):
    labels = ["Campaign title", "Internal description", "Image URL", "Headline 1 *", "Pitch", "Landing page"]
    boxes = "".join(f'<p><label>{label} <input value="{label[:5]}"></label>' for label in labels)
    body = f'{boxes}<p><label>Keywords <textarea id="field"></textarea></label>{SAVE}'
    texts = lambda: [(ad["title"], ad["description"], ad["url"]) for ad in log.ads()]  # noqa: E731
    panel = visit(body)
    page.type("#field", "zzq\n")
    page.click("button:text-is('Save')")
    panel.button("What Keykin reads").click()
    expect(panel.element.locator("[data-part]")).to_have_text(
        ["Keywords", "Headline 1 *", "Not read", "Landing page", "Not read", "Automatic"]
    )
    assert accessibility_violations(page, "keykin-panel") == []
    panel.button("Do not read: Final URL").click()
    panel.button("Point at: Description").click()
    page.get_by_label("Pitch").click()
    expect(panel.element.locator("[data-part=description]")).to_have_text("Pitch")
    visit(body)
    page.type("#field", "zzx\n")
    page.click("button:text-is('Save')")
    eventually(page, texts, [("Headl", None, "Landi"), ("Headl", "Pitch", None)])


@pytest.mark.parametrize(
    ("label", "held", "typed", "written"),
    [
        ("One keyword per row. Do not use commas.", "", "sneakers\n", "sneakers\n{}\n"),
        ("Keywords, separated by commas", "sneakers; laces", "", "sneakers; laces; {}"),
        ("Keywords", "sneakers | laces", "", "sneakers | laces | {}"),
        ("Keywords, separated by commas", "", "sneakers\n", "sneakers\n{}\n"),
        ("Keywords, one per line", "", "sneakers;", "sneakers;{};"),
    ],
)
def test_what_the_field_holds_outranks_its_label(page, visit, label, held, typed, written):
    panel = visit(f'<label>{label} <textarea id="field">{held}</textarea></label>')
    page.type("#field", typed) if typed else panel.button("More ideas").click()
    first = panel.add(panel.round(1)[0])
    assert page.input_value("#field") == written.format(first)


def test_the_user_corrects_the_separator(page, visit, relay):
    panel = visit('<label>Keywords <input id="field" value="sneakers laces"></label>')
    panel.button("What Keykin reads").click()
    panel.element.get_by_label("Separated by").select_option(label="Spaces")
    panel.button("More ideas").click()
    first = panel.add(panel.round(1)[0])
    assert relay.bodies("/rounds")[0]["keywords"] == ["sneakers", "laces"]
    assert page.input_value("#field") == f"sneakers laces {first}"


@pytest.mark.parametrize(("held", "ending"), [([], "\n"), ([], ","), (["sandals"], "\n")])
def test_chips_of_an_unknown_class(page, visit, log, held, ending):
    panel = visit(CHIPS + f"<script>{held}.forEach(chip)</script>")
    page.type("#field", f"sneakers{ending}")
    first, second, *_ = panel.round(1)
    for keyword in first, second:
        panel.add(keyword)
    panel.button(f"Undo {first}").click()
    eventually(page, lambda: page.evaluate("model()"), [*held, "sneakers", second])
    assert page.input_value("#field") == ""
    page.click("button:text-is('Save')")
    eventually(page, lambda: [ad["keywords"] for ad in log.ads()], [[*held, "sneakers", second]])
    assert log.keywords("typed") == ["sneakers"]


@pytest.mark.parametrize("beside", [True, False])
def test_an_idea_as_the_first_chip_of_a_box_that_asks_for_enter(page, visit, relay, log, beside):
    body = CHIPS.replace('id="field"', 'id="field" placeholder="Type, then press Enter"')
    body = body if beside else body.replace('<div class="a1"><ul></ul>', '<ul></ul><div class="a1">')
    panel = visit(body.replace("<b>Keywords</b>", '<label for="field">Keywords</label>'))
    idea = {"keyword": "laces", "rank": 1, "reason": "why"}
    relay.interfere = lambda path, _: answer(iteration=1, suggestions=[idea]) if path.endswith("/rounds") else None
    panel.button("More ideas").click()
    panel.add("laces")
    page.type("#field", "socks\n")
    assert page.evaluate("model()") == ["laces", "socks"]
    eventually(page, log.events, [("accepted", "laces", 1, 1), ("typed", "socks", 1, None)])


def test_a_keyword_or_a_field_that_is_too_long_gets_a_warning(page, visit):
    panel = visit()
    page.fill("#field", "x" * 256)
    panel.says("is longer than 255 characters")
    page.fill("#field", "x")
    expect(panel.element.locator(".warning")).to_have_count(0)
