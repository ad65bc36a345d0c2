"""`keykin demo`."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import click

from keykin.cli.common import example, progress_steps, say
from keykin.cli.serve import port_option, serve_until_stopped
from keykin.settings import Settings

HOST = "127.0.0.1"


@click.command(epilog=example("keykin demo --port 8765"))
@port_option
@click.option("--browser/--no-browser", default=True, help="Open the editor in Chromium, with the extension loaded.")
def demo(port: int, browser: bool) -> None:
    """Try Keykin on made-up ads, in a temporary home that is removed when the demo ends."""
    from keykin.services.access import create_token
    from keykin.services.backend import Backend
    from keykin.services.demo import DEMO_ADVERTISER, load_demo
    from keykin.services.extension import write_extension
    from keykin.web.server import claim_address

    claim_address(HOST, port)
    home = Path(click.get_current_context().with_resource(tempfile.TemporaryDirectory(prefix="keykin-demo-")))
    # The operator's own settings are not read: made-up ads must never reach a real database.
    settings = Settings(home=home)
    with closing(Backend(settings)) as backend, progress_steps() as steps:
        load_demo(backend, steps)
        token = create_token(backend.store, "advertiser", DEMO_ADVERTISER)
        admin_token = create_token(backend.store, "admin", DEMO_ADVERTISER)

    def announce(url: str) -> None:
        write_extension(home / "extension", url, [url], token)
        _wait_for(port)
        click.echo(f"Campaign editor: {url}/demo/")
        click.echo(f"Console:         {url}/console/  (sign in with {admin_token})")
        click.echo(f"Its log:         KEYKIN_HOME={home} {sys.argv[0]} export events")
        say("The ads and the traffic are made up. Press Ctrl+C to stop.")
        if browser:
            _open_chromium(f"{url}/demo/", home)

    def on_start(url: str) -> None:
        threading.Thread(target=announce, args=[url], daemon=True).start()

    serve_until_stopped(settings, HOST, port, 1, on_start, token)


def _wait_for(port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.05)


def _open_chromium(url: str, home: Path) -> None:
    """Only Chromium: branded Chrome ignores --load-extension."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program and (sys.platform == "darwin" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        flags = [f"--user-data-dir={home / 'browser'}", f"--load-extension={home / 'extension'}", "--no-first-run"]
        flags += ["--no-default-browser-check", "--disable-background-networking", "--disable-component-update"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        subprocess.run([program, *flags, url], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
