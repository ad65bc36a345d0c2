"""Ordinary rounds skip Flask's request objects, which cost about as much as the round itself.

They run the same operation as the Flask route. Anything unusual, and every failure, is left to Flask.
"""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

import flask
import msgspec

from keykin.web.api import operations

_ROUNDS = re.compile(r"/v1/sessions/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/rounds")
_ORDINARY_LENGTH = re.compile(r"[0-9]{1,4}")


class FastLane:
    """WSGI middleware around the app."""

    def __init__(self, app: flask.Flask, cors_origins: list[str]) -> None:
        self._app, self._flask = app, app.wsgi_app
        self._next_round = operations(app)["sessions.next_round"]
        self._cors_origins = {origin.lower() for origin in cors_origins}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path, length = _ROUNDS.fullmatch(environ["PATH_INFO"]), environ.get("CONTENT_LENGTH") or ""
        needs_cors = environ.get("HTTP_ORIGIN", "").lower() in self._cors_origins
        if not path or needs_cors or environ["REQUEST_METHOD"] != "POST" or not _ORDINARY_LENGTH.fullmatch(length):
            return self._flask(environ, start_response)
        sent = environ["wsgi.input"].read(int(length))
        try:
            body = msgspec.json.encode(self._next_round.run(self._app, environ, lambda: sent, session=path[1]))
        except Exception as error:
            return self._failed(environ, error)(environ, start_response)
        start_response("200 OK", [("Content-Type", "application/json"), ("Content-Length", str(len(body)))])
        return [body]

    def _failed(self, environ: WSGIEnvironment, error: Exception) -> flask.Response:
        with self._app.request_context(environ):
            try:
                return self._app.finalize_request(self._app.handle_user_exception(error))
            except Exception as unexpected:
                return self._app.handle_exception(unexpected)
