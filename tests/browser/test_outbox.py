"""Events arrive once and in order, whatever happens on the way."""

import json
import time
import uuid
from contextlib import closing

from playwright.sync_api import expect

from browser.kit.chromium import launch, stop_worker
from browser.kit.editors import PLAIN
from browser.kit.panel import Panel, accessibility_violations, eventually
from browser.kit.servers import document, problem

AGE_AN_HOUR = """async () => {
  const { transact } = await import("/service/database.js");
  const letters = await transact("outbox", "readonly", (store) => store.getAll());
  for (const letter of letters) letter.time -= 3600 * 1000;
  await transact("outbox", "readwrite", (store) => letters.forEach((letter) => store.put(letter)));
}"""


def test_through_an_hour_without_the_backend_a_stopped_worker_a_reload_and_a_closed_tab(
    page, visit, inside, relay, log
):
    panel = visit()
    page.type("#field", "sneakers\n")
    first = panel.round(1)[0]
    eventually(page, lambda: len(log.events()), 1)
    relay.go_down()
    page.type("#field", "one\n")
    panel.says("Can’t reach the Keykin backend")
    assert accessibility_violations(page, "keykin-panel") == []
    stop_worker(page)
    panel.add(first)
    page.reload()
    panel.says("Can’t reach")
    page.type("#field", "two")
    stop_worker(page)
    page.keyboard.press("Enter")
    page.close()
    eventually(inside, lambda: inside.evaluate("chrome.storage.local.getBytesInUse()") < 100, True)
    inside.evaluate(AGE_AN_HOUR)
    relay.come_back()
    expected = [
        ("typed", "sneakers", 0, None),
        ("typed", "one", 1, None),
        ("accepted", first, 1, 1),
        ("typed", "two", 0, None),
    ]
    eventually(inside, log.events, expected)
    assert log.sessions() == [0, 0, 0, 1], "the reload emptied the field"
    assert 3500 < log.rows()[0].time - log.rows()[1].time < 3600


def test_through_a_browser_restart(playwright, tmp_path, page, site, extension, relay, log):
    site.routes["/editor"] = document(PLAIN.format(""))
    relay.go_down()
    with closing(launch(playwright, tmp_path, extension)) as context:
        tab = context.new_page()
        tab.goto(f"{site.url}/editor")
        Panel(tab).says("Can’t reach")
        tab.type("#field", "one\ntwo\n")
        tab.click("text=Save")
        tab.wait_for_timeout(300)
    relay.come_back()
    with closing(launch(playwright, tmp_path, extension)) as context:
        eventually(page, lambda: [ad["keywords"] for ad in log.ads()], [["one", "two"]])
        assert log.keywords("typed") == ["one", "two"]

        # While a browser of its own is at hand: the panel of an extension that has been replaced.
        tab = context.new_page()
        tab.goto(f"{site.url}/editor")
        panel = Panel(tab).ready()
        with context.expect_event("serviceworker"):
            context.service_workers[0].evaluate("void setTimeout(() => chrome.runtime.reload())")
        tab.type("#field", "three\n")
        panel.says("The extension was updated")
        panel.button("Reload").click()
        eventually(page, lambda: log.keywords("typed"), ["one", "two", "three"])


def test_lost_answers_double_nothing_and_the_panel_recovers_by_itself(page, visit, relay, log, drained):
    panel = visit()
    drained()
    relay.interfere = lambda _path, _body: relay.LOSE_ANSWER
    page.type("#field", "sneakers\n")
    panel.says("Can’t reach")
    eventually(page, lambda: log.keywords("typed"), ["sneakers"])
    relay.come_back()
    assert panel.round(1)
    drained()
    assert len(relay.bodies("/events")) > 1
    assert log.events() == [("typed", "sneakers", 0, None)]
    expect(panel.element.get_by_text("Can’t reach")).to_have_count(0)


def test_a_refused_event_holds_up_no_other_and_a_busy_backend_loses_none(page, visit, relay, log):
    busy = [(429, {"Retry-After": "1"}, b"{}"), (503, {}, b"")]

    def interfere(path, body):
        if path.endswith("/events"):
            refused = any(event["keyword"] == "bad" for event in body["events"])
            return busy.pop() if busy else problem(422) if refused else None
        return None

    visit()
    relay.interfere = interfere
    page.fill("#field", "one\ntwo\nbad\nthree\nfour\n")
    eventually(page, lambda: log.keywords("typed"), ["one", "two", "three", "four"])


def test_what_the_first_release_could_not_send_before_its_update_is_sent(page, visit, log):
    event = {"id": "1", "type": "typed", "keyword": "laces", "iteration": 0}
    unsent = [{"kind": "event", "body": event, "time": time.time() * 1000}]
    session = {"id": str(uuid.uuid4()), "account": "owner:advertiser:acme", "keywords": ["laces"], "unsent": unsent}
    left = json.dumps({"session": session, "place": "/editor", "submitted": False, "time": time.time() * 1000})
    page.add_init_script(f"sessionStorage.keykin = {left!r}")
    visit()
    eventually(page, log.events, [("typed", "laces", 0, None)])


def test_two_tabs_are_two_publishing_sessions(page, visit, log):
    visit()
    page.type("#field", "one\n")
    with page.expect_popup() as opened:
        page.evaluate("open(location)")
    with closing(opened.value) as copy:
        Panel(copy).ready()
        copy.type("#field", "two\n")
        page.type("#field", "three\n")
        eventually(page, log.sessions, [0, 1, 0])
