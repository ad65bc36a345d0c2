"""A Redis of the server's own, for operators who have not set one up."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# The shell ends Redis when its input closes, which happens even if Keykin is killed without warning.
_SUPERVISE = 'folder=$1; shift; trap "" INT TERM HUP; "$@" & read -r _; kill -9 $!; wait; command -p rm -rf "$folder"'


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
