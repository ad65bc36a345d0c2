"""What counts as a save, and which ad and publishing session it belongs to."""

import pytest
from playwright.sync_api import expect

from browser.kit.panel import Panel, eventually
from browser.kit.servers import document, problem

FIELD = '<label>Keywords <textarea id="field"></textarea></label>'


def form(*buttons):
    pressable = "".join(f"<button>{name}</button>" for name in buttons)
    return f'<form onsubmit="return false"><label>Headline <input id="headline"></label>{FIELD}{pressable}</form>'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def append(page, keyword):
    page.press("#field", "Control+End")
    page.keyboard.type(f"{keyword}\n")


def saved(log):
    return [ad["keywords"] for ad in log.ads()]


@pytest.mark.parametrize("wrapper", ['<form onsubmit="return false">{}</form>', "{}"])
def test_only_a_button_that_saves_the_ad_publishes_it(page, visit, log, drained, wrapper):
    others = ["Add another headline", "Upload image", "Submit feedback", "Update photo", "Preview", "Cancel"]
    saving = ["Save and go back", "Create", "Done", "Criar anúncio", "Save &amp; close", "Review and publish"]
    visit(wrapper.format(FIELD + "".join(f"<button>{name}</button>" for name in others + saving)))
    append(page, "zzq")
    for name in others:
        press(page, name)
    drained()
    assert log.ads() == []
    for number, name in enumerate(saving):
        append(page, f"zzq{number}")
        press(page, name.replace("&amp;", "&"))
    eventually(page, lambda: [len(keywords) for keywords in saved(log)], [2, 3, 4, 5, 6, 7])


@pytest.mark.parametrize(("button", "ads"), [("Create ad", 2), ("Save", 1)])
def test_a_form_that_stays_filled_creates_a_second_ad_or_saves_the_first_again(page, visit, log, drained, button, ads):
    visit(form(button))
    for keyword in "zzq", "zzx":
        append(page, keyword)
        press(page, button)
        press(page, button)
    drained()
    assert saved(log) == [["zzq"], ["zzq", "zzx"]]
    assert len({ad["ad"] for ad in log.ads()}) == ads


def test_a_reload_that_empties_the_field_starts_again(page, visit, log):
    panel = visit(form("Save"))
    for _ in range(2):
        page.reload()
        panel.ready()
        append(page, "sneakers")
        first = panel.add(panel.round(1)[0])
    press(page, "Save")
    eventually(page, lambda: saved(log), [["sneakers", first]])
    assert log.events() == [("typed", "sneakers", 0, None), ("accepted", first, 1, 1)] * 2
    assert log.sessions() == [0, 0, 1, 1]


def test_the_last_step_of_a_wizard_in_one_page(page, visit, log, drained):
    last_step = "onclick=\"step.innerHTML = '<button>Finish</button>'; history.pushState(0, '', '/review')\""
    panel = visit(f'<div id="step">{FIELD}<button {last_step}>Next</button></div>')
    append(page, "zzq")
    press(page, "Next")
    panel.says("not recorded yet")
    drained()
    assert log.ads() == []
    press(page, "Finish")
    eventually(page, lambda: saved(log), [["zzq"]])
    expect(panel.element).to_be_hidden()


@pytest.mark.parametrize(("ending", "ads"), [("I saved this ad", [["zzq"]]), ("Help", [])])
def test_a_wizard_of_several_pages(page, site, visit, log, drained, ending, ads):
    site.routes["/last"] = document('<a href="/support">Help</a> <button>Go live</button>')
    site.routes["/support"] = document("<button>Submit</button>")
    visit(f'<form action="/last">{FIELD}<button>Continue</button></form>')
    append(page, "zzq")
    press(page, "Continue")
    page.wait_for_url("**/last?*")
    Panel(page).says("not recorded yet")
    page.get_by_text(ending).first.click()
    if not ads:
        page.wait_for_timeout(300)
        press(page, "Submit")
    drained()
    assert saved(log) == ads


def test_the_user_points_at_the_save_button_or_says_that_the_ad_is_saved(page, visit, log, drained):
    body = f"{FIELD}<button>Done</button><button onclick='window.pressed = true'>Ship it</button>"
    panel = visit(body)
    append(page, "zzq")
    press(page, "I saved this ad")
    panel.says("Ad recorded")
    for name in "What Keykin reads", "Point at: Save button", "Ship it":
        press(page, name)
    expect(panel.element.locator("[data-part=save]")).to_have_text("Ship it")
    assert not page.evaluate("window.pressed")
    visit(body)
    append(page, "zzx")
    press(page, "Done")
    append(page, "zzy")
    press(page, "Ship it")
    drained()
    assert saved(log) == [["zzq"], ["zzx", "zzy"]]


def test_an_ad_is_said_to_be_recorded_only_once_it_is(page, visit, relay):
    panel = visit(form("Save"))
    relay.go_down()
    append(page, "zzq")
    press(page, "Save")
    panel.says("Ad not recorded yet")
    relay.come_back()
    panel.says("Ad recorded")
    relay.interfere = lambda path, _: problem(422) if path.endswith("/publish") else None
    append(page, "zzx")
    press(page, "Save")
    panel.says("could not record this ad. No.")


def test_dismissals_outlast_a_save_and_match_types_are_sent(page, visit, relay):
    panel = visit(form("Save"))
    append(page, '[Sneakers]\n"sneakers"')
    expect(panel.element.locator(".unseen")).not_to_be_empty()
    first = panel.keywords()[0]
    press(page, f"Dismiss {first}")
    press(page, "Save")
    panel.says("Ad recorded")
    press(page, "More ideas")
    assert first not in panel.round(1)
    for request in "/publish", "/rounds":
        assert relay.bodies(request)[-1]["keywords"] == ["[sneakers]", '"sneakers"']
