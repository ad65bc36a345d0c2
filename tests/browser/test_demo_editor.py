"""The whole path in the demo editor, with the extension and with the script tag."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from browser.kit.chromium import launch
from browser.kit.panel import Panel, accessibility_violations, eventually
from browser.kit.servers import serving_demo


@pytest.fixture(scope="module")
def demo(served, token):
    with serving_demo(served, token) as url:
        yield url


def three_rounds(page, log):
    """Gives the events that should have been logged."""
    panel = Panel(page).ready()
    page.get_by_label("Headline").fill("Shoes for runners")
    page.get_by_label("Keywords", exact=True).press_sequentially("Running Shoes\n")
    expected = [("typed", "running shoes", 0, None)]
    for iteration, ranks in {1: [1, 4], 2: [2], 3: [7, 23]}.items():
        if iteration > 1:
            panel.button("More ideas").click()
        assert not {keyword for _, keyword, _, _ in expected} & set(panel.round(iteration))
        panel.button("Show more").click()
        expected += [("accepted", panel.add(panel.keywords()[rank - 1]), iteration, rank) for rank in ranks]
    keywords = [keyword for _, keyword, _, _ in expected]
    assert page.get_by_label("Keywords", exact=True).input_value().lower().splitlines() == keywords

    page.get_by_role("button", name="Publish").click()
    published = lambda: [(ad["title"], ad["keywords"], ad["confirmed"]) for ad in log.ads()]  # noqa: E731
    eventually(page, published, [("Shoes for runners", keywords, True)])
    expect(panel.element).to_have_count(1)
    return expected


def test_three_rounds_with_the_extension(playwright, tmp_path, product, relay, demo, token, log):
    product.run("extension", tmp_path / "extension", "--backend", relay.http.base_url, "--site", demo, "--token", token)
    with closing(launch(playwright, tmp_path / "profile", tmp_path / "extension")) as context:
        page = context.new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{demo}/demo/")
        expected = three_rounds(page, log)

    exported = product.lines("export", "events")[log.earlier_events :]
    exported = [event for event in exported if event["type"] != "seen"]
    assert [(event["type"], event["keyword"], event["iteration"], event["rank"]) for event in exported] == expected
    assert len({event["session"] for event in exported}) == 1
    assert not any(event["mismatch"] for event in exported)
    assert log.ads()[0]["ad"] in {ad["id"] for ad in product.lines("export", "ads", "--advertiser", "acme")}
    assert not [url for url in requests if "/v1/" in url], "the script tag's panel should have stood aside"


def test_three_rounds_where_the_extension_is_not_granted(page, demo, log):
    page.goto(f"{demo}/demo/")
    assert three_rounds(page, log) == log.events()
    expect(page.get_by_text("made up")).to_be_visible()
    assert accessibility_violations(page) == []


def test_the_cards_stay_put_when_the_list_appears(page, demo):
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto(f"{demo}/demo/")
    panel = Panel(page).ready()
    places = lambda: [page.locator(part).bounding_box() for part in ("#keywords", ".publish")]  # noqa: E731
    before = places()
    page.type("#keywords", "running shoes\n")
    panel.round(1)
    assert places() == before


def test_the_panels_footer_stays_in_the_window(page, demo):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{demo}/demo/")
    panel = Panel(page).ready()
    page.fill("[name=url]", "https://shop.example.com")
    page.type("#keywords", "running shoes\n")
    panel.round(1)
    page.evaluate("scrollTo(0, 0)")
    expect(panel.element.locator(".footer")).to_be_in_viewport(ratio=1)


def test_a_save_keeps_its_code_and_only_a_change_is_published_again(page, demo, log):
    page.goto(f"{demo}/demo/")
    panel = Panel(page).ready()
    code = panel.element.locator(".code")
    first = code.inner_text()
    page.type("#keywords", "running shoes\n")
    panel.round(1)
    page.click(".publish")
    panel.says("Ad recorded")
    expect(code).to_have_text(first)

    page.type("[name=headline]", "x")
    page.keyboard.press("Backspace")
    page.click(".publish")
    page.wait_for_timeout(700)
    expect(code).to_have_text(first)
    page.press("#keywords", "Control+End")
    page.keyboard.type("sandals\n")
    expect(code).not_to_have_text(first)
    page.click(".publish")
    eventually(page, lambda: [ad["keywords"] for ad in log.ads()], [["running shoes"], ["running shoes", "sandals"]])
