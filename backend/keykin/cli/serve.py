"""`keykin serve`."""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing

import click
import msgspec

from keykin.cli.common import example, say
from keykin.private_redis import find_redis, private_redis
from keykin.rewrite.settings import RewriteSettings
from keykin.settings import Settings, from_environment

port_option = click.option("--port", type=click.IntRange(1, 65_535), default=8765, show_default=True)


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
    from keykin.services.backend import Backend
    from keykin.web.server import claim_address, run_server

    address = claim_address(host, port)
    # Migrate and check the settings once, here, where a failure is one clear message.
    from_environment(RewriteSettings)
    with closing(Backend(settings)) as backend:
        if backend.models.current_version() is None:
            say("There is no model yet, so rounds are empty until `keykin build` has run.")
    with ExitStack() as stack:
        if not settings.redis_url:
            if program := find_redis():
                settings = msgspec.structs.replace(settings, redis_url=stack.enter_context(private_redis(program)))
            else:
                say("Serving uncached: KEYKIN_REDIS_URL is not set, and no redis-server or valkey-server is on PATH.")
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        run_server(settings, address, port, workers, demo_token, lambda: on_start(url))
