"""Time from a finished keyword to a painted list, in Chromium with the real extension.

python scripts/benchmarks/panel.py BACKEND_URL TOKEN KEYWORD...
"""

import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import sync_playwright

from keykin.ops.extension.packaging import write_extension

KEYWORDS_PER_AD = 5
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
EDITOR = '<!doctype html><label>Keywords <textarea id="field" rows="8"></textarea></label>'
# From the Enter key's own timestamp to the first task after the frame that drew the answer.
STOPWATCH = """() => {
  window.elapsed = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("No round came. Is the keyword already in the ad?")), 30000);
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true, capture: true });
    const painted = () => resolve(performance.now() - pressed);
    const announcer = document.querySelector("keykin-panel").shadowRoot.querySelector(".unseen");
    const observer = new MutationObserver(() => requestAnimationFrame(() => setTimeout(painted)));
    observer.observe(announcer, { childList: true });
  });
}"""


def keyword_to_paint(backend: str, token: str, keywords: Sequence[str], existing: int = 0) -> dict[str, float]:
    """Milliseconds over `keywords`, typed five to an ad that already holds `existing` others. None is a warm-up."""
    times = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        extension = Path(folder, "extension")
        write_extension(extension, backend, [backend], token)
        flags = [*QUIET, f"--disable-extensions-except={extension}", f"--load-extension={extension}"]
        browser = playwright.chromium.launch_persistent_context(
            Path(folder, "profile"), executable_path=shutil.which("chromium"), args=flags
        )
        page = browser.new_page()
        held = "".join(f"existing keyword {number}\n" for number in range(existing))
        body = EDITOR.replace("</textarea>", f"{held}</textarea>")
        page.route(f"{backend}/editor", lambda route: route.fulfill(body=body, content_type="text/html"))
        for number, keyword in enumerate(keywords):
            if number % KEYWORDS_PER_AD == 0:
                page.goto("about:blank")
                page.goto(f"{backend}/editor")
                page.locator("keykin-panel .code:not(:empty)").wait_for()
                page.press("#field", "Control+End")
            page.keyboard.insert_text(keyword)
            page.wait_for_timeout(150)
            page.evaluate(STOPWATCH)
            page.keyboard.press("Enter")
            times.append(page.evaluate("elapsed"))
        browser.close()
    times.sort()
    return {"median_ms": statistics.median(times), "p95_ms": times[int(0.95 * len(times))], "max_ms": times[-1]}


if __name__ == "__main__":
    print(json.dumps(keyword_to_paint(sys.argv[1], sys.argv[2], sys.argv[3:])))
