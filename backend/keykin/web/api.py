"""What every API route shares: its token check, its typed body and its typed answer."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, cast, get_type_hints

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


class Operation(NamedTuple):
    """What the OpenAPI document says of a route."""

    roles: tuple[Role, ...]
    body: Any
    answer: Any


def current_backend() -> Backend:
    backend: Backend = flask.current_app.extensions["keykin"]
    return backend


def api(roles: tuple[Role, ...]) -> Callable[[Callable[..., object]], Callable[..., flask.Response]]:
    """Give a view `backend`, and `token` and `body` if it names them; send what it returns as JSON."""

    def decorate(view: Callable[..., object]) -> Callable[..., flask.Response]:
        types = get_type_hints(view)
        decoder = msgspec.json.Decoder(types["body"]) if "body" in types else None

        def respond(backend: Backend, request: flask.Request, arguments: dict[str, object]) -> flask.Response:
            if roles:
                token = _authorised(backend, request.environ.get("HTTP_AUTHORIZATION", ""), roles)
                if "token" in types:
                    arguments["token"] = token
            if decoder:
                arguments["body"] = _decoded(decoder, request.get_data(cache=False))
            answer = view(backend, **arguments)
            return answer if isinstance(answer, flask.Response) else json_response(answer)

        @wraps(view)
        def handle(**arguments: object) -> flask.Response:
            # Each use of Flask's proxies costs a look-up, so they are resolved once.
            request = cast(Any, flask.request)._get_current_object()
            extensions = flask.current_app.extensions
            started, outcome = time.perf_counter(), FAILED
            try:
                response = respond(extensions["keykin"], request, arguments)
                outcome = OK
                return response
            except (KeykinError, HTTPException) as error:
                outcome = FAILED if isinstance(error, UnavailableError) else REFUSED
                raise
            finally:
                extensions["keykin.metrics"].count(request.endpoint, outcome, time.perf_counter() - started)

        handle.__dict__["operation"] = Operation(roles, types.get("body"), types["return"])
        return handle

    return decorate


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
