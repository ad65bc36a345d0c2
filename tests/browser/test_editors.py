"""One contract, for every kind of field and every profile; then what is particular to each profile."""

import subprocess

import pytest
from playwright.sync_api import expect

from browser.kit.editors import EDITORS, FLIGHT, revive_confirmation
from browser.kit.editors import page as page_named
from browser.kit.panel import Panel, eventually
from browser.kit.servers import PAGES, ROOT, answer, document, redirect


@pytest.fixture(scope="module")
def frameworks():
    command = [ROOT / "node_modules/.bin/esbuild", PAGES / "frameworks.js", "--bundle", "--minify"]
    return 200, {"Content-Type": "text/javascript"}, subprocess.run(command, capture_output=True, check=True).stdout


@pytest.fixture
def enter(page, site, frameworks):
    """Opens an editor, types "sneakers" and waits for the round."""

    def open_editor(name, **routes):
        editor = EDITORS[name]
        site.routes |= {"/editor": document(editor.body), "/frameworks.js": frameworks} | editor.routes | routes
        page.goto(site.url + editor.path)
        panel = Panel(page).ready()
        page.locator(editor.input).focus()
        page.keyboard.press("Control+End")
        page.keyboard.type(editor.before + "sneakers")
        page.keyboard.type(editor.after, delay=30)
        if editor.stage:
            page.click(editor.stage)
        panel.round(1)
        return panel

    return open_editor


def overlap(one, other):
    return all(
        one[start] < other[start] + other[size] and other[start] < one[start] + one[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


@pytest.mark.parametrize("name", EDITORS)
def test_contract(name, page, enter, log):
    editor = EDITORS[name]
    panel = enter(name)
    first, second, third, *_ = shown = panel.keywords()
    assert not {"sandals", "sneakers"} & set(shown)

    def model():
        return page.evaluate("model()")

    panel.add(first)
    assert model() == ["sandals", "sneakers", first]
    for keyword in second, third:
        panel.row(keyword).get_by_role("checkbox").check()
    panel.button("Add 2 selected").click()
    eventually(page, model, ["sandals", "sneakers", first, second, third])
    panel.button(f"Undo {second}").click()
    kept = ["sandals", "sneakers", first, third]
    eventually(page, model, kept)
    expect(panel.row(second)).to_have_attribute("data-state", "open")

    assert panel.keywords() == shown
    expect(panel.element).to_have_count(1)
    assert page.locator(".trap").evaluate_all("traps => traps.length && traps.every(trap => !trap.value)")
    for covered in editor.input, "#save":
        assert not overlap(panel.element.bounding_box(), page.locator(covered).bounding_box())

    assert log.ads() == []
    page.click("#save")
    eventually(page, lambda: [ad["keywords"] for ad in log.ads()], [kept])
    assert log.ads()[0].items() >= editor.published.items()
    assert log.events() == [
        ("typed", "sneakers", 0, None),
        ("accepted", first, 1, 1),
        ("accepted", second, 1, 2),
        ("accepted", third, 1, 3),
        ("removed", second, 1, None),
    ]


@pytest.mark.parametrize("name", ["tagify", "react-select", "amazon"])
def test_half_typed_text_survives_an_accept(name, page, enter):
    panel = enter(name)
    box = page.locator(EDITORS[name].input)
    box.press_sequentially("wellin")
    first = panel.add(panel.keywords()[0])
    eventually(page, lambda: box.evaluate("box => box.value ?? box.textContent"), "wellin")
    assert page.evaluate("model()") == ["sandals", "sneakers", first]


@pytest.mark.parametrize(("name", "button"), [("choices", ".choices__button"), ("amazon", "#list button")])
def test_removing_a_chip_or_a_row_is_logged(name, button, page, enter, log):
    enter(name)
    page.locator(button).first.click()
    eventually(page, log.events, [("typed", "sneakers", 0, None), ("removed", "sandals", 1, None)])


def test_revive_gets_single_words_and_never_more_than_255_characters(page, enter):
    panel = enter("revive")
    shown = panel.keywords()
    assert not any(" " in keyword for keyword in shown)
    full = "sneakers " + "x" * 244
    page.evaluate("text => field.value = text", full)
    panel.button(f"Add {shown[0]}").click()
    panel.says("The field is full")
    assert page.input_value("#field") == full
    page.press("#field", "End")
    page.keyboard.type(" abc")
    panel.says("The field has 257 characters and the editor takes 255")


def test_revive_keeps_its_label_in_place_and_its_special_words_to_itself(page, enter, relay, log):
    panel = enter("revive")
    assert abs(page.locator("[for=field]").bounding_box()["y"] - page.locator("#field").bounding_box()["y"]) < 8
    assert relay.bodies("/rounds")[0]["negatives"] == ["[global]"]
    page.keyboard.type("-laces +socks global ")
    panel.says("“global” has a special meaning")
    page.click("#save")
    eventually(page, lambda: [(ad["keywords"], ad["negatives"]) for ad in log.ads()], [(["sandals", "sneakers"], None)])


def test_revive_saved_twice_unchanged_is_published_once_under_one_code(page, site, enter, log, drained):
    panel = enter("revive")
    code = panel.element.locator(".code").inner_text()
    status, headers, message = revive_confirmation(41)
    reloaded = message + page_named("revive").replace('"sandals"', '"sandals sneakers"').encode()
    site.routes["/www/admin/banner-edit.php"] = status, headers, reloaded
    for _ in range(2):
        with page.expect_navigation():
            page.click("#save")
        panel.says("Ad recorded")
        expect(panel.element.locator(".code")).to_have_text(code)
    drained()
    assert len(log.ads()) == 1


def test_a_keyword_that_its_match_marks_would_break_is_not_written(page, enter, relay):
    idea = {"keyword": 'tv 55" stand', "rank": 1, "reason": "why"}
    relay.interfere = lambda path, _: answer(iteration=1, suggestions=[idea]) if path.endswith("/rounds") else None
    panel = enter("google")
    for match, words in {"Phrase": "does not fit this match type", "Exact": "Added"}.items():
        panel.element.get_by_label("Match type").select_option(label=match)
        panel.button('Add tv 55" stand').click()
        panel.says(words)
    assert page.evaluate("model()")[2:] == ['[tv 55" stand]']


def test_a_database_error_in_revive_is_no_save_and_nor_is_a_later_message(page, site, enter, log, drained):
    enter("revive")
    site.routes["/www/admin/banner-edit.php"] = document("<h1>A database error occurred</h1>")
    page.click("#save")
    page.get_by_text("database error").wait_for()
    page.wait_for_timeout(500)
    site.routes["/other"] = revive_confirmation(9)
    page.goto(f"{site.url}/other")
    page.wait_for_timeout(500)
    drained()
    assert log.ads() == []


def test_a_refused_form_keeps_its_publishing_session_until_it_is_saved(page, site, enter, log):
    panel = enter("ethicalads")
    first = panel.add(panel.keywords()[0])

    def refuse(posted):
        site.routes[f"{FLIGHT}update/"] = redirect(FLIGHT)
        return document(
            "<p>Fix the budget</p>" + page_named("ethicalads").replace("sandals", *posted["include_keywords"])
        )

    site.routes[f"{FLIGHT}update/"] = refuse
    page.click("#save")
    page.get_by_text("Fix the budget").wait_for()
    panel.ready().button("More ideas").click()
    second = panel.add(panel.round(2)[0])
    assert log.ads() == []
    page.click("#save")
    eventually(page, lambda: [ad["keywords"] for ad in log.ads()], [["sandals", "sneakers", first, second]])
    assert log.sessions() == [0, 0, 0]


def test_google_gets_match_types_and_no_symbol_that_it_refuses(page, enter, log):
    panel = enter("google")
    panel.element.get_by_label("Filter").fill("50")
    panel.says("No idea in this list matches")
    panel.element.get_by_label("Filter").fill("")
    first, second, *_ = panel.keywords()
    for match, keyword in {"Exact": first, "Phrase": second}.items():
        panel.element.get_by_label("Match type").select_option(label=match)
        panel.add(keyword)
    assert page.evaluate("model()")[2:] == [f"[{first}]", f'"{second}"']
    eventually(page, lambda: log.keywords("accepted"), [first, second])


def test_a_staged_list_without_a_name_is_learnt_from_its_first_keyword(page, enter, log):
    unnamed = page_named("amazon").replace('aria-label="Added keywords"', "").replace('["sandals"]', "[]")
    panel = enter("amazon", **{"/editor": document(unnamed)})
    first = panel.add(panel.keywords()[0])
    page.locator("#list button").first.click()
    eventually(
        page, log.events, [("typed", "sneakers", 0, None), ("accepted", first, 1, 1), ("removed", "sneakers", 1, None)]
    )


def test_amazon_publishes_only_what_was_added_and_heeds_its_listed_negatives(page, enter, relay, log):
    enter("amazon")
    assert relay.bodies("/rounds")[0]["negatives"] == ["clogs"]
    page.fill(EDITORS["amazon"].input, "never added")
    page.click("#save")
    eventually(page, lambda: [ad["keywords"] for ad in log.ads()], [["sandals", "sneakers"]])
