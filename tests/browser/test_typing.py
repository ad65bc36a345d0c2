"""A typed keyword is logged once, when it is finished."""

import pytest

from browser.kit.editors import PLAIN
from browser.kit.panel import eventually


@pytest.fixture
def settled(page, log):
    """Gives the events so far. A last keyword, typed for the purpose, shows that nothing is still on its way."""

    def events():
        page.focus("#field")
        page.keyboard.press("Control+End")
        page.keyboard.type("\nend\n")
        eventually(page, lambda: log.keywords("typed")[-1:], ["end"])
        return [(event.type, event.keyword) for event in log.events()[:-1]]

    return events


def test_no_prefix_is_logged_however_a_keyword_is_typed_or_changed(page, visit, settled):
    visit(keywords="old one\nold two\n")
    page.focus("#field")
    page.keyboard.press("Control+End")
    page.keyboard.type("Red sho")
    page.wait_for_timeout(700)
    page.keyboard.type("ez")
    page.keyboard.press("Backspace")
    page.keyboard.type("s\n[red  shoes]\n-free\nleft by arrow")
    page.keyboard.press("Control+Home")
    page.keyboard.press("End")
    for _ in "one":
        page.keyboard.press("Backspace")
    page.keyboard.type("boots")
    page.keyboard.press("Tab")
    assert settled() == [
        ("typed", "red shoes"),
        ("typed", "left by arrow"),
        ("removed", "old one"),
        ("typed", "old boots"),
    ]


def test_typing_that_begins_before_the_panel_has_loaded(page, visit, settled):
    """The page types while it is still being parsed, which is surely too early."""
    typing = "field.focus(); field.selectionStart = 9; field.dispatchEvent(new InputEvent('beforeinput'));"
    typing += "document.execCommand('insertText', false, 'sneakers\\nla')"
    assert visit(PLAIN.format("old\n") + f"<script>{typing}</script>").round(1)
    page.keyboard.type("ces\n")
    assert settled() == [("typed", "sneakers"), ("typed", "laces")]


def test_a_pasted_list_is_logged_keyword_by_keyword_and_makes_one_round(page, visit, relay, settled):
    panel = visit()
    page.fill("#negatives", "sneakers\r\nred boots, laces")
    page.keyboard.press("Control+A")
    page.keyboard.press("Control+X")
    page.focus("#field")
    page.keyboard.press("Control+V")
    panel.round(1)
    assert [body["keywords"] for body in relay.bodies("/rounds")] == [["sneakers", "red boots", "laces"]]
    assert settled() == [("typed", "sneakers"), ("typed", "red boots"), ("typed", "laces")]


def test_nothing_is_logged_in_the_middle_of_a_composition(page, visit, settled):
    visit()
    page.focus("#field")
    devtools = page.context.new_cdp_session(page)
    for text in "く", "くつ,", "くつ":
        devtools.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
    devtools.send("Input.insertText", {"text": "靴"})
    page.keyboard.up("Enter")
    page.keyboard.type("下\n")
    assert settled() == [("typed", "靴下")]


def test_keywords_that_the_page_fills_in_late_are_not_typed(page, visit, relay, settled):
    visit()
    page.evaluate("field.value = 'sneakers\\nlaces'; field.dispatchEvent(new Event('input', {bubbles: true}))")
    assert settled() == []
    assert [body for _, body in relay.requests if body and set(body) == {"keywords"}][-1] == {
        "keywords": ["sneakers", "laces"]
    }


def test_the_browsers_undo_takes_back_an_accept_and_keeps_the_users_text(page, visit, settled):
    panel = visit()
    page.type("#field", "  Sneakers \n")
    first = panel.add(panel.round(1)[0])
    page.focus("#field")
    page.keyboard.press("Control+Z")
    assert page.input_value("#field") == "  Sneakers \n"
    page.keyboard.press("Control+Shift+Z")
    assert settled() == [("typed", "sneakers"), ("accepted", first), ("removed", first), ("accepted", first)]


def test_a_typed_keyword_has_a_rank_only_if_it_stood_on_screen(page, visit, log):
    panel = visit()
    page.type("#field", "sneakers\n")
    third = panel.round(1)[2]
    page.type("#field", f"{third}\n")
    panel.round(2)
    page.type("#field", "wellingtons\n")
    expected = [("typed", "sneakers", 0, None), ("typed", third, 1, 3), ("typed", "wellingtons", 2, None)]
    eventually(page, log.events, expected)


def test_save_gets_its_click_although_it_finishes_the_first_keyword(page, visit, log):
    visit()
    page.type("#field", "sneakers")
    page.get_by_role("button", name="Save").click(delay=300)
    eventually(page, lambda: [ad["keywords"] for ad in log.ads()], [["sneakers"]])
    assert log.keywords("typed") == ["sneakers"]
