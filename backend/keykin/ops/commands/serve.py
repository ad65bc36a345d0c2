"""`keykin serve` and `keykin demo`."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import click
import msgspec

from keykin.core.commands import example, progress_steps, say
from keykin.core.settings import RewriteSettings, Settings, from_environment
from keykin.ops.server import find_redis, private_redis
from keykin.suggest.model import model_folder

port_option = click.option("--port", type=click.IntRange(1, 65_535), default=8765, show_default=True)

HOST = "127.0.0.1"


@click.command(epilog=example("keykin serve --port 8765"))
@click.option("--host", default="127.0.0.1", show_default=True, help="Put a TLS proxy in front of any other.")
@port_option
@click.option("--workers", type=click.IntRange(1, 256), help="[default: one a core, up to 8]")
def serve(host: str, port: int, workers: int | None) -> None:
    """Serve the API and the console until interrupted."""
    workers = workers or min(os.cpu_count() or 1, 8)
    serve_until_stopped(from_environment(Settings), host, port, workers, lambda url: say(f"Keykin is serving at {url}"))


def serve_until_stopped(
    settings: Settings,
    host: str,
    port: int,
    workers: int,
    on_start: Callable[[str], None],
    demo_token: str | None = None,
) -> None:
    from keykin.core.backend import Backend
    from keykin.ops.server import claim_address, run_server

    address = claim_address(host, port)
    # Migrate and check the settings once, here, where a failure is one clear message.
    from_environment(RewriteSettings)
    with closing(Backend(settings)) as backend:
        if model_folder(backend).current_version() is None:
            say("There is no model yet, so rounds are empty until `keykin build` has run.")
    with ExitStack() as stack:
        if not settings.redis_url:
            if program := find_redis():
                settings = msgspec.structs.replace(settings, redis_url=stack.enter_context(private_redis(program)))
            else:
                say("Serving uncached: KEYKIN_REDIS_URL is not set, and no redis-server or valkey-server is on PATH.")
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        run_server(settings, address, port, workers, demo_token, lambda: on_start(url))


@click.command(epilog=example("keykin demo --port 8765"))
@port_option
@click.option("--browser/--no-browser", default=True, help="Open the editor in Chromium, with the extension loaded.")
def demo(port: int, browser: bool) -> None:
    """Try Keykin on made-up ads, in a temporary home that is removed when the demo ends."""
    from keykin.access.grants import create_token
    from keykin.core.backend import Backend
    from keykin.ops.demo.loading import DEMO_ADVERTISER, load_demo
    from keykin.ops.extension.packaging import write_extension
    from keykin.ops.server import claim_address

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
