"""Loopback servers: one for editors' pages, and a relay in front of the real backend that can fail on demand."""

import json
import mimetypes
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from werkzeug.serving import make_server

from keykin.app import create_app

ROOT = Path(__file__).parents[3]
PAGES = Path(__file__).parents[1] / "pages"


@contextmanager
def serving(answer):
    """`answer(method, target, headers, body)` gives (status, headers, content), or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if reply := answer(self.command, self.path, self.headers, body):
                status, headers, content = reply
                with suppress(ConnectionError):
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_OPTIONS = handle_any

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def serving_demo(backend, token):
    """The backend with its demo editor, in this process."""
    server = make_server("127.0.0.1", 0, create_app(backend, demo_token=token), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def document(body, **headers):
    start = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Editor</title><link rel="icon" href="data:,">'
    return 200, {"Content-Type": "text/html; charset=utf-8"} | headers, f"{start}<body>{body}".encode()


def answer(**body):
    return 200, {"Content-Type": "application/json"}, json.dumps(body).encode()


def problem(status):
    return status, {"Content-Type": "application/problem+json"}, b'{"detail": "No."}'


def redirect(location):
    return 303, {"Location": location}, b""


class Site:
    """`routes` maps a path to a reply, or to a function of the posted form (None for GET) that gives one."""

    url = None

    def __init__(self):
        self.routes = {}

    def __call__(self, method, target, _headers, body):
        path = urlsplit(target).path
        if route := self.routes.get(path):
            return route(parse_qs(body.decode()) if method == "POST" else None) if callable(route) else route
        if path.startswith("/node_modules/") and ".." not in path:
            return 200, {"Content-Type": mimetypes.guess_type(path)[0]}, (ROOT / path[1:]).read_bytes()
        return 404, {}, b""


class Relay:
    """`interfere(path, body)` may give a reply in the backend's place, or HANG_UP, or LOSE_ANSWER."""

    HANG_UP, LOSE_ANSWER = object(), object()
    url = None

    def __init__(self, http):
        self.http = http
        self.reset()

    def reset(self):
        self.interfere = lambda _path, _body: None
        self.requests = []

    def go_down(self):
        self.interfere = lambda _path, _body: self.HANG_UP

    def come_back(self):
        self.interfere = lambda _path, _body: None

    def bodies(self, ending):
        return [body for path, body in self.requests if path.endswith(ending)]

    def __call__(self, method, target, headers, content):
        body = json.loads(content) if content else None
        self.requests.append((target, body))
        verdict = self.interfere(target, body)
        if verdict is self.HANG_UP:
            return None
        if isinstance(verdict, tuple):
            return verdict
        response = self.http.request(method, target, content=content, headers=dict(headers))
        return None if verdict is self.LOSE_ANSWER else (response.status_code, response.headers, response.content)
