"""What an advertiser can do in the panel."""

import json
import threading

import pytest
from playwright.sync_api import expect

from browser.kit.market import MARKUP
from browser.kit.panel import accessibility_violations, eventually
from browser.kit.servers import ROOT, answer


@pytest.fixture
def panel(page, visit):
    opened = visit()
    page.type("#field", "sneakers\n")
    opened.round(1)
    return opened


def test_show_more_continues_the_ranks_and_the_filter_reaches_them_all(page, panel, relay, log):
    expect(panel.rows.first).to_contain_text("advertisers")
    panel.button("Show more").click()
    assert panel.rows.evaluate_all("rows => rows.map(row => +row.dataset.rank)") == list(range(1, 41))
    deep = panel.keywords()[35]
    panel.element.get_by_label("Filter").fill(deep.upper())
    assert all(deep in keyword for keyword in panel.keywords())
    panel.add(deep)
    eventually(page, lambda: log.events()[1:], [("accepted", deep, 1, 36)])
    assert len(relay.bodies("/rounds")) == 1


def test_a_dismissed_row_keeps_its_place_and_stays_out_of_later_rounds(page, panel, log):
    first, second, third, *_ = panel.keywords()
    place = panel.row(third).bounding_box()
    for name in f"Dismiss {first}", f"Dismiss {second}", f"Restore {second}":
        panel.button(name).click()
    assert panel.row(third).bounding_box() == place
    panel.button("More ideas").click()
    assert panel.round(2)[0] == second
    expected = [("dismissed", first, 1, 1), ("dismissed", second, 1, 2), ("restored", second, 1, 2)]
    eventually(page, lambda: log.events()[1:], expected)


def test_select_all_copy_add_and_undo(page, panel):
    shown = panel.keywords()
    panel.button("Copy the list").click()
    panel.element.get_by_label("Select all").check()
    panel.button("Add 20 selected").click()
    expect(page.locator("#field")).to_have_value("\n".join(["sneakers", *shown, ""]))
    panel.button("Undo").click()
    expect(page.locator("#field")).to_have_value("sneakers\n")
    page.press("#negatives", "Control+V")
    expect(page.locator("#negatives")).to_have_value("\n".join(shown))


def ranks_are_positions(panel):
    ranks = panel.element.locator(".row").evaluate_all("rows => rows.map(row => row.dataset.rank)")
    return len(ranks) == 20 and all(rank in (None, str(position)) for position, rank in enumerate(ranks, 1))


@pytest.mark.parametrize(("box", "negative"), [("#negatives", "boots"), ("#field", "-boots\n")])
def test_negatives_grey_rows_in_place_and_keep_them_out_of_the_next_round(page, panel, box, negative):
    blocked = [keyword for keyword in panel.keywords() if "boots" in keyword]
    panel.row(blocked[0]).get_by_role("checkbox").check()
    page.press(box, "Control+End")
    page.keyboard.type(negative)
    expect(panel.element.locator(".greyed")).to_have_text([f"Blocked by a negative keyword: {one}" for one in blocked])
    assert ranks_are_positions(panel)
    expect(panel.button(f"Add {blocked[0]}").or_(panel.button("Add 1 selected"))).to_have_count(0)
    assert accessibility_violations(page, "keykin-panel") == []
    panel.button("More ideas").click()
    assert not any("boots" in keyword for keyword in panel.round(2))


def test_a_negative_typed_while_the_round_is_on_its_way_greys_its_rows_until_deleted(page, visit, relay):
    panel, released = visit(), threading.Event()
    relay.interfere = lambda path, _: None if not path.endswith("/rounds") or released.wait(20) else relay.HANG_UP
    page.type("#field", "sneakers\n")
    page.fill("#negatives", "boots")
    page.wait_for_timeout(200)
    released.set()
    assert not any("boots" in keyword for keyword in panel.round(1))
    assert ranks_are_positions(panel)
    page.fill("#negatives", "")
    panel.add(panel.element.locator("[data-keyword*=boots]").first.get_attribute("data-keyword"))


def test_the_list_does_not_change_under_the_pointer(page, panel, relay, log):
    shown, released = panel.keywords(), threading.Event()
    relay.interfere = lambda path, _: None if not path.endswith("/rounds") or released.wait(20) else relay.HANG_UP
    page.type("#field", "orange\n")
    panel.rows.nth(1).hover()
    released.set()
    expect(panel.element.locator(".waiting")).to_be_attached()
    assert panel.keywords() == shown
    panel.add(shown[1])
    page.mouse.move(1100, 10)
    assert shown[1] not in panel.round(2)
    panel.says(f"Already in the ad: {shown[1]}")
    assert ranks_are_positions(panel)
    eventually(page, lambda: log.events()[2:], [("accepted", shown[1], 1, 2)])


def test_the_keyboard_does_everything(page, panel, log):
    _, second, third, *_ = panel.keywords()
    for _ in range(8):
        page.keyboard.press("Tab")
        if panel.rows.first.locator(".add:focus").count():
            break
    for key in "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(panel.row(second)).to_have_attribute("data-state", "added")
    expect(panel.button(f"Add {second}")).to_be_focused()
    for key in "ArrowDown", "Delete":
        page.keyboard.press(key)
    expect(panel.button(f"Restore {third}")).to_be_focused()
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    panel.round(2)
    page.keyboard.press("Escape")
    expect(page.locator("#field")).to_be_focused()
    eventually(page, lambda: log.events()[1:], [("accepted", second, 1, 2), ("dismissed", third, 1, 3)])


def test_a_collapsed_panel_is_remembered_and_asks_for_no_round(page, visit, relay, log):
    visit().button("Collapse the panel").click()
    page.wait_for_timeout(100)
    panel = visit()
    page.type("#field", "sneakers\n")
    eventually(page, lambda: log.keywords("typed"), ["sneakers"])
    assert relay.bodies("/rounds") == []
    panel.button("Expand the panel").click()
    assert panel.round(1)


def test_an_empty_list_says_why_and_markup_stays_text(page, visit):
    panel = visit()
    panel.says("Type a keyword")
    page.type("#field", "zzqqx\n")
    panel.says("No ideas yet")
    expect(panel.element.locator(".notice p")).to_contain_text("try", ignore_case=True)
    page.type("#field", "hammer\n")
    panel.round(2)
    expect(panel.row(MARKUP)).to_contain_text(MARKUP)
    expect(panel.element.locator("img")).to_have_count(0)


def test_senses_counts_meanings_and_rewrites_are_shown_accessibly(page, visit, relay, log):
    """The answers are fixed here, so that every optional part of one is on screen at once."""
    suggestions = [
        {"keyword": "blue", "rank": 1, "reason": "why", "sense": "colours", "non_obvious": True},
        {
            "keyword": "kiwi",
            "rank": 2,
            "reason": "why",
            "sense": "fruit",
            "searches": 12_400,
            "already_in": ["A / Jam"],
        },
        {"keyword": "pear", "rank": 3, "reason": "why", "sense": "fruit"},
    ]
    answers = {
        "rounds": answer(iteration=1, suggestions=suggestions, understood=[{"keyword": "ornage", "meaning": "orange"}]),
        "rewrites": answer(rewrites=[{"keyword": "orange juice", "score": 1, "snippet": "<b>Fresh</b> juice"}]),
    }
    relay.interfere = lambda path, _: answers.get(path.rpartition("/")[2])
    panel = visit()
    page.type("#field", "ornage\n")
    for words in (
        "Took “ornage” to mean “orange”",
        "12K searches",
        "In Jam",
        "new angle",
        "try orange juice",
        "<b>Fresh</b>",
    ):
        panel.says(words)
    panel.add("blue")
    panel.button("Dismiss pear").click()
    panel.row("kiwi").get_by_role("checkbox").check()
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert accessibility_violations(page, "keykin-panel") == []
    panel.button("fruit").click()
    assert panel.keywords() == ["kiwi"]
    eventually(page, lambda: log.keywords("sense"), ["fruit"])
    page.fill("#negatives", "kiwi\njuice")
    expect(panel.element.locator(".rewrite")).to_have_count(0)
    panel.button("Restore pear").click()
    page.fill("#negatives", "kiwi\npear")
    expect(panel.button("fruit")).to_be_hidden()
    assert panel.keywords() == ["blue"]
    page.fill("#negatives", "")

    panel.button("Add orange juice").click()
    expect(page.locator("#field")).to_have_value("ornage\nblue\norange juice\n")
    eventually(
        page,
        lambda: [(row.type, row.iteration, row.rank, row.original) for row in log.rows() if row.source == "rewrite"],
        [("offered", 1, 1, "ornage"), ("accepted", 1, 1, "ornage")],
    )


def test_a_rewrite_stands_alone_where_there_is_no_list(page, visit, relay, log):
    released = threading.Event()
    rewrites = answer(rewrites=[{"keyword": "free reader", "score": 2}, {"keyword": "card reader", "score": 1}])
    relay.interfere = lambda path, _: rewrites if path.endswith("/rewrites") and released.wait(20) else None
    panel = visit()
    page.fill("#negatives", "free")
    page.type("#field", "zzqqx\n")
    expect(panel.element.locator(".unseen")).not_to_be_empty()
    expect(panel.element.locator(".notice")).to_have_count(0)
    released.set()
    expect(panel.element.locator(".notice")).to_have_text(["“zzqqx” is rarely used: try card reader"])
    expect(panel.element.locator(".notice strong")).to_have_text("card reader")
    panel.button("Add card reader").click()
    panel.says("Build on this ad")
    eventually(page, lambda: log.events()[1:], [("offered", "card reader", 1, 1), ("accepted", "card reader", 1, 1)])


def test_portuguese(page, visit, relay):
    messages = json.loads((ROOT / "extension/_locales/pt_BR/messages.json").read_text())
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setUserAgentOverride", {"userAgent": "Chromium", "acceptLanguage": "pt-BR"})
    panel = visit('<label>Palavras-chave <textarea id="field"></textarea></label>')
    page.type("#field", "sneakers\n")
    expect(panel.button(f"Adicionar {panel.round(1)[0]}")).to_be_visible()
    panel.says(messages["moreIdeas"]["message"])
    expect(panel.rows.first).to_contain_text("anunciantes")


def test_a_dismissed_rewrite_is_logged_and_not_offered_again(page, visit, relay, log, drained):
    rewrites = answer(rewrites=[{"keyword": "card reader", "score": 1}])
    relay.interfere = lambda path, _: rewrites if path.endswith("/rewrites") else None
    panel = visit()
    page.type("#field", "zzqqx\n")
    panel.button("Dismiss card reader").click()
    page.type("#field", "zzqqy\n")
    eventually(page, lambda: len(relay.bodies("/rewrites")), 2)
    panel.says("Build on this ad")
    drained()
    logged = [(row.type, row.original) for row in log.rows() if row.source == "rewrite"]
    assert logged == [("offered", "zzqqx"), ("dismissed", "zzqqx")]


def test_an_empty_list_names_the_negative_that_is_its_cause(page, visit, relay):
    rewrites = answer(rewrites=[{"keyword": "free reader", "score": 1}])
    panel = visit()
    page.fill("#negatives", "free")
    page.type("#field", "free zzqqx\n")
    panel.says("Your negative keyword “free” blocks “free zzqqx”")
    relay.interfere = lambda path, _: rewrites if path.endswith("/rewrites") else None
    page.type("#field", "zzqqy\n")
    panel.says("forbid “free reader”")


def test_a_waiting_round_spares_the_ticks_and_a_double_click_only_adds(page, panel):
    first, second, *_ = panel.keywords()
    page.keyboard.type("laces")
    for keyword in first, second:
        panel.row(keyword).get_by_role("checkbox").check()
    add = panel.button("Add 2 selected")
    add.hover(position={"x": add.bounding_box()["width"] - 5, "y": 15})
    page.wait_for_timeout(300)
    page.mouse.down()
    page.mouse.up()
    panel.round(2)
    panel.button("Undo").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(200)
    assert page.input_value("#field").split("\n") == ["sneakers", "laces", first, second]


def test_a_keyword_is_whole_on_a_phone(page, visit, relay):
    keyword = "running shoes for very wide feet and long distances"
    idea = {"keyword": keyword, "rank": 1, "reason": "why", "non_obvious": True, "searches": 12_400}
    relay.interfere = lambda path, _: answer(iteration=1, suggestions=[idea]) if path.endswith("/rounds") else None
    page.set_viewport_size({"width": 360, "height": 700})
    panel = visit()
    page.type("#field", "sneakers\n")
    shown = panel.row(keyword).locator(".keyword")
    assert shown.evaluate("text => text.scrollWidth <= text.clientWidth && text.clientWidth > 150")
    height = panel.element.locator(".row").bounding_box()["height"]
    panel.button(f"Dismiss {keyword}").click()
    assert panel.element.locator(".row").bounding_box()["height"] == height


def test_the_furthest_row_that_came_on_screen_is_logged(page, panel, log):
    eventually(page, log.seen, {1: 6})
    panel.element.get_by_label("Filter").fill(panel.keywords()[18])
    panel.element.get_by_label("Filter").fill("")
    panel.rows.nth(11).evaluate("row => row.scrollIntoView({block: 'nearest'})")
    eventually(page, log.seen, {1: 12})
    assert log.everything()[-1].keyword == panel.keywords()[11]
