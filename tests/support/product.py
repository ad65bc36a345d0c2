"""Keykin as its users run it: the command, the server, and a client of the API."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

COMMAND = Path(sys.executable).with_name("keykin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def is_healthy(url):
    with suppress(httpx.TransportError), http_client() as http:
        return http.get(f"{url}/health").is_success
    return False


def http_client(**options):
    # Plain HTTP on loopback: loading the certificate store would only cost time.
    return httpx.Client(trust_env=False, verify=False, timeout=60, **options)


class Server:
    def __init__(self, process, url):
        self.process, self.url = process, url

    def kill(self):
        """Without warning, workers included."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Keykin:
    """Keeps its home and files in `folder`. Settings are named as their variables, such as KEYKIN_RATE_LIMIT."""

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.log = self.folder / "server.log"
        self.command = [COMMAND]
        self.env = os.environ | {"KEYKIN_HOME": str(self.home), "TMPDIR": "/tmp"} | settings

    def attempt(self, *arguments, **options):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, **options)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments):
        """The message of a command that must fail cleanly."""
        done = self.attempt(*arguments)
        assert done.returncode != 0, done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def lines(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments).split("\n") if line]

    def file(self, name, rows):
        path = self.folder / name
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def load(self, ads, *build_options):
        self.run("import", "ads", self.file("ads.jsonl", ads))
        self.run("build", *build_options)

    def token(self, advertiser, role="advertiser"):
        return self.run("token", "create", "--role", role, "--advertiser", advertiser).strip()

    def start(self, *arguments):
        """A process in a group of its own, with its output in `log`."""
        with self.log.open("a") as log:
            command = [*self.command, *map(str, arguments)]
            return subprocess.Popen(command, env=self.env, stdout=log, stderr=log, start_new_session=True)

    @contextmanager
    def serving(self, port=None, workers=1, command="serve"):
        """The real server with its private Redis, until the block ends."""
        port = port or free_port()
        options = ["--workers", workers] if command == "serve" else ["--no-browser"]
        server = Server(self.start(command, "--port", port, *options), f"http://127.0.0.1:{port}")
        try:
            wait_until(lambda: server.process.poll() is not None or is_healthy(server.url), 120)
            assert server.process.poll() is None, self.log.read_text()
            yield server
        finally:
            server.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.process.wait(3)
            server.kill()


class Session:
    """A publishing session through an httpx or Flask client. Each call returns the JSON of a successful answer."""

    def __init__(self, http, token, **opening):
        self.http, self.headers = http, {"Authorization": f"Bearer {token}"}
        self.id = str(uuid.uuid4())
        self.path = f"/v1/sessions/{self.id}"
        self.opened = _succeeded(http.put(self.path, json=opening, headers=self.headers))

    def post(self, step, **body):
        return self.http.post(f"{self.path}/{step}", json=body, headers=self.headers)

    def round(self, *keywords, **more):
        return _succeeded(self.post("rounds", keywords=keywords, **more))

    def log(self, kind, keyword, iteration=0, rank=None, **more):
        event = {"id": str(uuid.uuid4()), "type": kind, "keyword": keyword, "iteration": iteration, "rank": rank}
        return _succeeded(self.post("events", events=[event | more]))

    def publish(self, *keywords, **more):
        return _succeeded(self.post("publish", keywords=keywords, **more))


def _succeeded(response):
    assert response.status_code == 200, response.text
    return json.loads(response.text)
