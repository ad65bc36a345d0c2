"""Run the app on Granian, one worker process a core, with a private Redis if the operator has none."""

import fcntl
import gc
import logging
import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import Interfaces, PyRuntimes
from granian.log import LogLevels

from keykin.core.errors import KeykinError
from keykin.core.settings import Settings
from keykin.suggest.suggester import built_suggester
from keykin.workspace.builds import keep_building

# Some wait on outside services or slow bodies, so a worker needs spare threads for rounds in the meantime.
THREADS = 48
_LOG_TO_STDERR = {
    "handlers": {
        name: {"class": "logging.StreamHandler", "formatter": formatter, "stream": "ext://sys.stderr"}
        for name, formatter in [("console", "generic"), ("access", "access")]
    }
}

# The shell ends Redis when its input closes, which happens even if Keykin is killed without warning.
_SUPERVISE = 'folder=$1; shift; trap "" INT TERM HUP; "$@" & read -r _; kill -9 $!; wait; command -p rm -rf "$folder"'


class Serving(NamedTuple):
    workers: int
    # The least time between automatic builds, or 0 for none.
    build_minutes: int
    demo_token: str | None = None


def claim_address(host: str, port: int) -> str:
    """The address to listen on. Granian would quietly share a port that another Keykin holds, so try it first."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except (OSError, UnicodeError) as error:
        raise KeykinError(f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port.") from error
    return str(address[0])


def run_server(settings: Settings, address: str, port: int, serving: Serving, on_start: Callable[[], None]) -> None:
    server = Granian(
        "keykin",
        address=address,
        port=port,
        interface=Interfaces.RSGI,
        py_runtime=PyRuntimes.threading,
        workers=serving.workers,
        blocking_threads=THREADS,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
        log_dictconfig=_LOG_TO_STDERR,
    )
    server.on_startup(on_start)
    server.serve(target_loader=partial(_worker_app, settings, serving), wrap_loader=False)


def _keep_to_one_core(home: Path, workers: int) -> None:
    """A worker's threads take turns at the interpreter, and handing it to another core costs a third of a round.

    Only where there is a worker for each core. A lock says which core is taken, and dies with its worker.
    """
    if sys.platform == "linux" and len(cores := os.sched_getaffinity(0)) == workers:
        for core in sorted(cores):
            lock = os.open(home / f"core-{core}.lock", os.O_CREAT | os.O_RDWR, 0o600)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                os.sched_setaffinity(0, {core})
                return
            except OSError:
                os.close(lock)


def _worker_app(settings: Settings, serving: Serving) -> Callable[..., None]:
    from keykin.core.backend import Backend
    from keykin.core.routes.gateway import as_rsgi
    from keykin.ops.backups import keep_pruning
    from keykin.rewrite.rewriter import Rewriter

    _keep_to_one_core(settings.home, serving.workers)
    backend = Backend(settings)
    app: WSGIApplication = import_module("keykin.app").create_app(backend, serving.demo_token)
    warmed = None

    def warm_up() -> None:
        nonlocal warmed
        # A broken model fails each round with its cause, and the next build mends it.
        with suppress(KeykinError):
            if (suggester := built_suggester(backend)) is not warmed:
                suggester.warm_up()
                warmed = suggester

    def load_encoder() -> None:
        try:
            backend.part(Rewriter).warm_up()
        except KeykinError as error:
            logging.getLogger("keykin").warning("%s", error)
        # What is loaded by now stays for good, and a collection that walked it would pause a round.
        gc.freeze()

    def watch() -> None:
        parent = multiprocessing.parent_process()
        while parent is None or parent.is_alive():
            time.sleep(0.25)
            warm_up()
        # An orphan would go on holding the port, with nobody to stop it.
        os._exit(1)

    warm_up()
    # The encoder may have to be downloaded, and suggestions do not wait for that.
    for job in (
        watch,
        load_encoder,
        partial(keep_building, backend, serving.build_minutes),
        partial(keep_pruning, backend),
    ):
        threading.Thread(target=job, daemon=True).start()
    return as_rsgi(app)


def find_redis() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


@contextmanager
def private_redis(program: str) -> Iterator[str]:
    """The URL of a Redis on a Unix socket that only this user can reach. It keeps nothing on disk."""
    # Not in the home: a socket's path may be only about 100 bytes long.
    folder = tempfile.mkdtemp(prefix="keykin-")
    socket = Path(folder, "redis.sock")
    options = {"port": 0, "unixsocket": socket, "dir": folder, "save": "", "maxmemory": "512mb"}
    options["maxmemory-policy"] = "allkeys-lru"
    flags = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
    command = ["/bin/sh", "-c", _SUPERVISE, "sh", folder, program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        deadline = time.monotonic() + 3
        while not socket.exists() and time.monotonic() < deadline:
            time.sleep(0.005)
        yield f"unix://{socket}"
