"""The wheel works on its own: away from the checkout, and with no Node.js."""

import json
import re
import subprocess
import sys
from pathlib import Path

from support.product import Session, http_client, wait_until

ROOT = Path(__file__).parents[2]


def test_the_demo_and_the_extension_run_from_a_wheel(keykin, tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", site, ROOT]
    subprocess.run(pip, check=True, capture_output=True)
    keykin.env |= {"PYTHONPATH": str(site), "PATH": str(tmp_path), "XDG_STATE_HOME": str(tmp_path / "state")}
    where = [sys.executable, "-c", "from keykin.core.settings import SHARED; print(SHARED)"]
    assert subprocess.check_output(where, env=keykin.env, text=True).startswith(str(site))

    keykin.run("extension", tmp_path / "made", "--backend", "http://127.0.0.1:8765", "--site", "https://ads.example")
    assert json.loads((tmp_path / "made/manifest.json").read_text())["manifest_version"] == 3

    with keykin.serving(command="demo") as server, http_client(base_url=server.url) as http:
        token = wait_until(lambda: re.search(r"kk_[\w-]+", keykin.log.read_text()))[0]
        session = Session(http, token)
        assert session.round("running shoes")["suggestions"]
        for page in "/demo/", "/console/sign-in", "/embed/content/embed.js", "/embed/editors/profiles.json":
            assert http.get(page).status_code == 200, page

    # A page that stayed open goes on where it was.
    port = int(server.url.rpartition(":")[2])
    with keykin.serving(port, command="demo"), http_client(base_url=server.url) as session.http:
        assert session.round("plumber")["iteration"] == 2
    assert not keykin.home.exists()
