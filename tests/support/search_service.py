"""A stand-in on loopback for a search service, a language model or a web site, and shop pages to search."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from keykin.ads.store.ads import changing
from keykin.ads.store.documents import save_documents
from keykin.core.records import Document


class Reply(NamedTuple):
    body: object = None
    status: int = 200
    headers: dict | None = None
    delay: float = 0
    # An event that holds the reply back until it is set.
    after: threading.Event | None = None


class Received(NamedTuple):
    path: str
    query: dict
    headers: dict
    time: float
    body: bytes


@contextmanager
def search_service(*replies, paths=None, tls=None):
    """Gives `replies` in turn, the last one for ever. A path in `paths` has a reply of its own.

    The server has `url`, `replies`, `paths` and `received`.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            query = dict(parse_qsl(address.query))
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.received.append(Received(address.path, query, self.headers, time.monotonic(), sent))
            reply = server.paths.get(address.path)
            reply = reply or (server.replies.pop(0) if len(server.replies) > 1 else server.replies[0])
            if reply.after:
                reply.after.wait(60)
            time.sleep(reply.delay)
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            with suppress(OSError):
                self.send_response(reply.status)
                for name, value in ((reply.headers or {}) | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.replies, server.received = f"http://127.0.0.1:{server.server_port}", list(replies), []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.paths = dict(paths or {})
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def web_site(paths):
    return search_service(Reply(b"", 404), paths=paths)


def html_reply(html, **options):
    return Reply(html.encode(), headers={"Content-Type": "text/html; charset=utf-8"}, **options)


def model_reply(text, finish_reason="stop", **options):
    return Reply({"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}, **options)


def searxng_reply(pages, **options):
    hits = [{"url": page.url, "title": page.title, "content": page.snippet} for page in pages]
    return Reply({"results": hits, "unresponsive_engines": []}, **options)


def brave_reply(pages, **options):
    hits = [{"url": page.url, "title": page.title, "description": page.snippet} for page in pages]
    return Reply({"type": "search", "web": {"results": hits}}, **options)


def shop_pages(code="35FCREAD20BK", name="Memory Card Reader", count=20):
    titles = ["Velmorix {} {} - Free Shipping", "{1}, Black | {0}", "Buy {} {} online", "{}: {} for desktops"]
    snippets = ["This {} is in stock.", "Order the {} with free shipping.", "A {} at a low price."]
    return [
        Document(
            f"https://shop{number}.example/{number}-{len(code)}{code[:2]}",
            titles[number % 4].format(code, name),
            snippets[number % 3].format(name.lower()),
        )
        for number in range(count)
    ]


def store_documents(backend, documents, advertiser=None):
    with changing(backend.store) as connection:
        return save_documents(connection, documents, advertiser)


class Results:
    """A provider that has the same results for every keyword."""

    def __init__(self, *results):
        self.results = [
            result if isinstance(result, Document) else Document(f"https://example.com/{number}", *result.split(" // "))
            for number, result in enumerate(results)
        ]

    def search(self, keyword):
        return self.results

    def relatives(self, keyword, results):
        return []
