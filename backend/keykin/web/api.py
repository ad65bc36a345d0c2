"""What every API route shares: its token check, its typed body, its typed answer and its metrics."""

import time
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, get_type_hints

import flask
import msgspec
from werkzeug.exceptions import (
    BadRequest,
    Forbidden,
    HTTPException,
    RequestEntityTooLarge,
    TooManyRequests,
    Unauthorized,
)

from keykin.errors import KeykinError, UnavailableError
from keykin.records import Role
from keykin.services.backend import Backend
from keykin.store.tokens import Token
from keykin.web.counters import RateLimit
from keykin.web.metrics import FAILED, OK, REFUSED

MAX_BODY_BYTES = 8 * 1024 * 1024

ANYONE: tuple[Role, ...] = ()
ANY_TOKEN: tuple[Role, ...] = ("advertiser", "support", "admin")
STAFF: tuple[Role, ...] = ("support", "admin")
ADMIN: tuple[Role, ...] = ("admin",)


class Operation:
    """A view with its roles and types, which the OpenAPI document is made from. It needs no request context."""

    def __init__(self, view: Callable[..., object], roles: tuple[Role, ...]) -> None:
        types = get_type_hints(view)
        self.name, self.roles, self.body, self.answer = view.__name__, roles, types.get("body"), types["return"]
        self._view, self._wants_token = view, "token" in types
        self._decoder = msgspec.json.Decoder(self.body) if self.body else None

    def run(self, app: flask.Flask, environ: Mapping[str, Any], read: Callable[[], bytes], **given: object) -> object:
        """The body is read only once the token has been accepted."""
        backend, started, outcome = app.extensions["keykin"], time.perf_counter(), FAILED
        try:
            if self.roles:
                token = _authorised(backend, environ.get("HTTP_AUTHORIZATION", ""), self.roles)
                if self._wants_token:
                    given["token"] = token
            if self._decoder:
                given["body"] = _decoded(self._decoder, read())
            answer = self._view(backend, **given)
            outcome = OK
            return answer
        except (KeykinError, HTTPException) as error:
            outcome = FAILED if isinstance(error, UnavailableError) else REFUSED
            raise
        finally:
            app.extensions["keykin.metrics"].count(self.name, outcome, time.perf_counter() - started)


def api(roles: tuple[Role, ...]) -> Callable[[Callable[..., object]], Callable[..., flask.Response]]:
    """Give a view `backend`, and `token` and `body` if it names them; send what it returns as JSON."""

    def decorate(view: Callable[..., object]) -> Callable[..., flask.Response]:
        operation = Operation(view, roles)

        @wraps(view)
        def handle(**arguments: object) -> flask.Response:
            answer = operation.run(flask.current_app, flask.request.environ, flask.request.get_data, **arguments)
            return answer if isinstance(answer, flask.Response) else json_response(answer)

        handle.__dict__["operation"] = operation
        return handle

    return decorate


def operations(app: flask.Flask) -> dict[str, Operation]:
    """By Flask endpoint."""
    return {name: view.operation for name, view in app.view_functions.items() if hasattr(view, "operation")}


def current_backend() -> Backend:
    backend: Backend = flask.current_app.extensions["keykin"]
    return backend


def json_response(answer: object, status: int = 200, content_type: str = "application/json") -> flask.Response:
    return flask.Response(msgspec.json.encode(answer), status, content_type=content_type)


def _authorised(backend: Backend, header: str, roles: tuple[Role, ...]) -> Token:
    scheme, _, secret = header.partition(" ")
    token = backend.token(secret.strip()) if scheme.lower() == "bearer" and len(secret) < 200 else None
    if token is None:
        raise Unauthorized("Send a valid token as `Authorization: Bearer TOKEN`. It may have expired or been revoked.")
    if token.role not in roles:
        raise Forbidden(f"This needs a token with the role {' or '.join(roles)}.")
    limit = backend.settings.rate_limit
    if limit and (wait := backend.part(RateLimit).wait(token.key)):
        raise TooManyRequests(f"A token may make {limit} requests a minute.", retry_after=wait)
    return token


def _decoded(decoder: "msgspec.json.Decoder[object]", body: bytes) -> object:
    # A body sent without a length is cut off at the limit, not refused.
    if len(body) >= MAX_BODY_BYTES:
        raise RequestEntityTooLarge
    try:
        return decoder.decode(body or b"{}")
    except msgspec.ValidationError as error:
        raise KeykinError(f"{error}.") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadRequest(f"The body is not valid JSON: {error}.") from error
