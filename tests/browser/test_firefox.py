"""The same source in Debian's Firefox."""

import json
import os
import shutil
import socket
import subprocess
import warnings

from browser.kit.servers import document
from keykin.ops.extension.packaging import Release, write_zip
from support.product import free_port, wait_until

with warnings.catch_warnings(action="ignore"):
    from marionette_driver.addons import Addons
    from marionette_driver.marionette import Marionette

IN_PANEL = "const root = document.querySelector('keykin-panel')?.shadowRoot; return "
QUIET = {
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "datareporting.policy.dataSubmissionEnabled": False,
    # Anything else that Firefox would fetch for itself must fail here, without a look-up.
    "network.dns.disabled": True,
}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_store_zip_set_up_by_a_company_policy(tmp_path, site, relay, token, log):
    relay.reset()
    write_zip(tmp_path / "keykin.zip", relay.url, [site.url], True, [], Release("2.5", "keykin@example.com"))
    policy = tmp_path / ".mozilla/managed-storage/keykin@example.com.json"
    policy.parent.mkdir(parents=True)
    policy.write_text(json.dumps({"name": policy.stem, "description": "", "type": "storage", "data": {"token": token}}))
    port = free_port()
    preferences = QUIET | {"marionette.port": port}
    (tmp_path / "user.js").write_text(
        "".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items())
    )
    body = '<form><label>Keywords <textarea id="field"></textarea></label><button id="save">Save</button></form>'
    site.routes["/editor"] = document(body, **{"Content-Security-Policy": "default-src 'none'"})

    command = [
        shutil.which("firefox-esr") or "firefox",
        "--headless",
        "--marionette",
        "--no-remote",
        "--profile",
        tmp_path,
    ]
    with subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: is_listening(port), 120)
            firefox = Marionette("127.0.0.1", port=port)
            firefox.start_session(timeout=120)
            Addons(firefox).install(str(tmp_path / "keykin.zip"), temp=True)
            firefox.navigate(f"{site.url}/editor")
            wait_until(lambda: firefox.execute_script(IN_PANEL + "root?.querySelector('.code').textContent"))
            firefox.find_element("id", "field").send_keys("sneakers\n")
            add = wait_until(
                lambda: firefox.execute_script(IN_PANEL + "root.querySelector('[data-rank=\"2\"] button')")
            )
            keyword = add.get_attribute("aria-label").removeprefix("Add ")
            assert add.value_of_css_property("width") == "28px"
            add.click()
            wait_until(lambda: len(log.events()) == 2)
            firefox.find_element("id", "save").click()
            assert wait_until(log.ads)[0]["keywords"] == ["sneakers", keyword]
            firefox.delete_session()
        finally:
            process.terminate()
    assert log.events() == [("typed", "sneakers", 0, None), ("accepted", keyword, 1, 2)]
