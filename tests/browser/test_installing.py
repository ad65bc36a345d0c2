"""The browser's own parts: its permission prompt, and a company's policy. Each test has a browser to itself."""

import hashlib
import json
import os
import shlex
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from browser.kit.chromium import CHROMIUM, launch, worker_of
from browser.kit.editors import PLAIN
from browser.kit.panel import Panel, eventually
from browser.kit.servers import document
from keykin.ops.extension.packaging import write_extension

HAS_POPUP = "chrome.runtime.getContexts({contextTypes: ['POPUP']}).then((found) => found.length > 0)"


@pytest.fixture
def screen():
    """The environment of a virtual screen."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


def test_the_popup_grants_a_site_at_the_first_try(playwright, tmp_path, screen, site, relay, token):
    relay.reset()
    site.routes["/editor"] = document(PLAIN.format("laces\n"))
    write_extension(tmp_path / "extension", relay.url, [], token)
    with closing(
        launch(playwright, tmp_path / "profile", tmp_path / "extension", headless=False, env=screen)
    ) as browser:
        worker, page = worker_of(browser), browser.new_page()
        page.goto(f"{site.url}/editor")

        def press_until(key, condition):
            """The browser's own windows are out of Playwright's sight, and ignore keys for a moment after opening."""
            for _ in range(20):
                subprocess.run(["xdotool", "mousemove", "600", "700", "key", key], env=screen, check=True)
                for _ in range(20):
                    page.wait_for_timeout(50)
                    if worker.evaluate(condition):
                        return
            pytest.fail(f"{key} never brought about {condition}")

        subprocess.run(["xdotool", "mousemove", "600", "700", "click", "1"], env=screen, check=True)
        press_until("alt+shift+k", HAS_POPUP)
        press_until("Return", f"{HAS_POPUP}.then((open) => !open)")
        page.wait_for_timeout(1000)
        expect(Panel(page).element).to_have_count(0)
        # The prompt opens with the focus on "Deny".
        press_until("Tab", "true")
        press_until("space", f"chrome.permissions.contains({{origins: ['{site.url}/*']}})")
        Panel(page).ready().says("acme")
        page.reload()
        Panel(page).ready()


def test_chromes_managed_policy(playwright, tmp_path, site, relay, token, log):
    """Chromium reads policies from /etc alone, so it runs in a mount namespace with a folder of ours there."""
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"], check=False).returncode:
        pytest.skip("This system does not let a process have mounts of its own.")
    relay.reset()
    site.routes["/editor"] = document(PLAIN.format(""))
    extension = tmp_path.resolve() / "extension"
    write_extension(extension, site.embedding, [relay.url, site.url], None)
    (extension / "config.json").write_text(json.dumps({"backend": site.embedding, "sites": [], "token": None}))
    # An unpacked extension's id is a hash of its path, in the letters a to p.
    name = "".join(chr(97 + int(digit, 16)) for digit in hashlib.sha256(bytes(extension)).hexdigest()[:32])
    policy = tmp_path / "etc/policies/managed/keykin.json"
    policy.parent.mkdir(parents=True)
    keys = {"backend": relay.url, "token": token, "sites": [site.url]}
    policy.write_text(json.dumps({"3rdparty": {"extensions": {name: keys}}}))
    inside = f'mount --bind {shlex.quote(str(tmp_path / "etc"))} /etc/chromium && exec {CHROMIUM} "$@"'
    starter = tmp_path / "chromium"
    starter.write_text(f'#!/bin/sh\nexec unshare --map-root-user --mount sh -c {shlex.quote(inside)} - "$@"\n')
    starter.chmod(0o700)

    with closing(launch(playwright, tmp_path / "profile", extension, executable_path=starter)) as browser:
        page = browser.new_page()
        page.goto(f"{site.url}/editor")
        Panel(page).ready().says("acme")
        page.type("#field", "sneakers\n")
        eventually(page, lambda: log.keywords("typed"), ["sneakers"])
        page.goto(f"chrome-extension://{name}/options/options.html")
        expect(page.get_by_text("Set by your company")).to_have_count(3)
        expect(page.get_by_label("Backend address")).to_have_value(relay.url)
        expect(page.get_by_label("Backend address")).not_to_be_editable()
        expect(page.get_by_role("button", name="Remove")).to_have_count(0)
