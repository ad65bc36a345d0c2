"""`keykin serve` and `keykin demo`."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import click
import msgspec
import platformdirs

from keykin.core.commands import example, progress_steps, say
from keykin.core.settings import RewriteSettings, Settings, from_environment
from keykin.ops.server import Serving, claim_address, find_redis, private_redis, run_server
from keykin.workspace.builds import DEFAULT_MINUTES

port_option = click.option("--port", type=click.IntRange(1, 65_535), default=8765, show_default=True)

HOST = "127.0.0.1"


@click.command(epilog=example("keykin serve --port 8765"))
@click.option("--host", default="127.0.0.1", show_default=True, help="Put a TLS proxy in front of any other.")
@port_option
@click.option("--workers", type=click.IntRange(1, 256), help="[default: one a core, up to 8]")
@click.option(
    "--build-minutes",
    type=click.IntRange(0, 1_000_000),
    default=DEFAULT_MINUTES,
    show_default=True,
    envvar="KEYKIN_BUILD_MINUTES",
    show_envvar=True,
    help="Rebuild for new data at most this often. 0 turns automatic builds off.",
)
def serve(host: str, port: int, workers: int | None, build_minutes: int) -> None:
    """Serve the API, the workspace and the console until interrupted, and keep the model up to date."""
    from keykin.access.grants import invite_first_admin
    from keykin.core.backend import Backend

    settings, address = from_environment(Settings), claim_address(host, port)
    # Migrate and check the settings once, here, where a failure is one clear message.
    from_environment(RewriteSettings)
    with closing(Backend(settings)) as backend:
        invitation = invite_first_admin(backend.store)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def announce() -> None:
        say(f"Keykin is serving at {url}")
        if invitation:
            say("Nobody can sign in yet. To become the first admin, open this link within a day:")
            say(f"{url}/console/first-admin?key={invitation}")

    serving = Serving(workers or min(os.cpu_count() or 1, 8), build_minutes)
    _serve_until_stopped(settings, address, port, serving, announce)


def _serve_until_stopped(
    settings: Settings, address: str, port: int, serving: Serving, on_start: Callable[[], None]
) -> None:
    with ExitStack() as stack:
        if not settings.redis_url:
            if program := find_redis():
                settings = msgspec.structs.replace(settings, redis_url=stack.enter_context(private_redis(program)))
            else:
                say("Serving uncached: KEYKIN_REDIS_URL is not set, and no redis-server or valkey-server is on PATH.")
        run_server(settings, address, port, serving, on_start)


@click.command(epilog=example("keykin demo --port 8765"))
@port_option
@click.option("--browser/--no-browser", default=True, help="Open the editor in Chromium, with the extension loaded.")
@click.option("--fresh", is_flag=True, help="Forget what earlier demos on this port stored.")
def demo(port: int, browser: bool, fresh: bool) -> None:
    """Try Keykin on made-up ads. The demo keeps a home of its own, in XDG_STATE_HOME if that is set."""
    from keykin.ops.demo.loading import open_demo
    from keykin.ops.extension.packaging import write_extension

    claim_address(HOST, port)
    # A home for each port: an open page comes back to its port, and two demos must not share one.
    home, url = platformdirs.user_state_path("keykin-demo") / str(port), f"http://{HOST}:{port}"
    # The operator's own settings are not read: made-up ads must never reach a real database.
    settings = Settings(home=home)
    with progress_steps() as steps:
        tokens = open_demo(settings, steps, fresh=fresh)

    def announce() -> None:
        shutil.rmtree(home / "extension", ignore_errors=True)
        write_extension(home / "extension", url, [url], tokens["advertiser"])
        _wait_for(port)
        click.echo(f"Campaign editor: {url}/demo/")
        click.echo(f"Console:         {url}/console/  (sign in with {tokens['admin']})")
        click.echo(f"Its log:         KEYKIN_HOME={home} {sys.argv[0]} export events")
        say("The ads and the traffic are made up. Press Ctrl+C to stop.")
        if browser:
            _open_chromium(f"{url}/demo/", home)

    serving = Serving(1, DEFAULT_MINUTES, tokens["advertiser"])
    _serve_until_stopped(settings, HOST, port, serving, threading.Thread(target=announce, daemon=True).start)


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
