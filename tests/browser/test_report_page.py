"""The self-contained report, opened from a file in Chromium."""

from contextlib import closing

from playwright.sync_api import expect

from browser.kit.chromium import launch
from browser.kit.panel import accessibility_violations
from keykin.experiments.report import make_report
from keykin.experiments.views.page import report_page
from keykin.ops.demo.loading import simulate


def test_the_page_is_accessible_loads_nothing_and_fits_a_phone(playwright, backend, tmp_path):
    simulate(backend, sessions=400)
    file = tmp_path / "report.html"
    file.write_text(report_page(make_report(backend.store)), encoding="utf-8")
    with closing(launch(playwright, tmp_path / "profile")) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        expect(page.get_by_role("img", name="Click-through rate against the keyword limit")).to_be_visible()
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert accessibility_violations(page) == []

        page.set_viewport_size({"width": 360, "height": 700})
        page.get_by_role("heading", name="Grades of rewrites").scroll_into_view_if_needed()
        expect(page.get_by_role("note")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert requests == [file.as_uri()]
