"""What every API route shares: its typed body, its typed answer, and failures as RFC 9457 problem details."""

import time
from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, NamedTuple, get_type_hints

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

from keykin.core.backend import Backend, in_request
from keykin.core.errors import AllowanceError, KeykinError, NotFoundError, UnavailableError
from keykin.core.records import Role, Token
from keykin.core.routes.metrics import FAILED, OK, REFUSED, RateLimit

MAX_BODY_BYTES = 8 * 1024 * 1024

ANYONE: tuple[Role, ...] = ()
ANY_TOKEN: tuple[Role, ...] = ("advertiser", "support", "admin")
STAFF: tuple[Role, ...] = ("support", "admin")
ADMIN: tuple[Role, ...] = ("admin",)

CONTENT_TYPE = "application/problem+json"


class Operation(NamedTuple):
    """A view's roles and types, which the OpenAPI document is made from."""

    name: str
    roles: tuple[Role, ...]
    body: Any
    answer: Any


class Gate(NamedTuple):
    """Whose valid token a secret stands for. The app is given these, since `access` builds on this frame."""

    bearer: Callable[[Backend, str], Token | None]
    login: Callable[[Backend, str], Token | None]


def api(roles: tuple[Role, ...]) -> Callable[[Callable[..., object]], Callable[..., flask.Response]]:
    """Give a view `backend`, and `token` and `body` if it names them; send what it returns as JSON."""

    def decorate(view: Callable[..., object]) -> Callable[..., flask.Response]:
        types = get_type_hints(view)
        decoder = msgspec.json.Decoder(types["body"]) if "body" in types else None

        @wraps(view)
        def handle(**given: object) -> flask.Response:
            extensions, started, outcome = flask.current_app.extensions, time.perf_counter(), FAILED
            backend, outside_request = extensions["keykin"], in_request.set(True)
            try:
                if roles:
                    token = flask.g.token = _authorised(backend, extensions["keykin.gate"], roles)
                    if "token" in types:
                        given["token"] = token
                # The body is read only once the token has been accepted.
                if decoder:
                    given["body"] = _decoded(decoder, flask.request.get_data())
                answer = view(backend, **given)
                outcome = OK
                return answer if isinstance(answer, flask.Response) else json_response(answer)
            except (KeykinError, HTTPException) as error:
                outcome = FAILED if isinstance(error, UnavailableError) else REFUSED
                raise
            finally:
                in_request.reset(outside_request)
                extensions["keykin.metrics"].count(view.__name__, outcome, time.perf_counter() - started)

        handle.__dict__["operation"] = Operation(view.__name__, roles, types.get("body"), types["return"])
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


def _authorised(backend: Backend, gate: Gate, roles: tuple[Role, ...]) -> Token:
    scheme, _, secret = flask.request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    token = gate.bearer(backend, secret.strip()) if scheme.lower() == "bearer" and len(secret) < 200 else None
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


class Problem(msgspec.Struct):
    type: str
    title: str
    status: int
    detail: str


def problem(status: int, detail: str) -> flask.Response:
    return json_response(Problem("about:blank", HTTPStatus(status).phrase, status, detail), status, CONTENT_TYPE)


def from_keykin(error: KeykinError) -> flask.Response:
    if isinstance(error, AllowanceError):
        return from_http(TooManyRequests(str(error), retry_after=error.seconds))
    if isinstance(error, UnavailableError):
        # The cause can name hosts and files, so it goes to the operator's log alone.
        flask.current_app.logger.error("%s", error)
        response = problem(503, "Keykin cannot answer right now. Try again; the server's log has the cause.")
        response.headers["Retry-After"] = "2"
        return response
    return problem(404 if isinstance(error, NotFoundError) else 422, str(error))


def from_http(error: HTTPException) -> flask.Response:
    too_large = f"A request's body may be at most {MAX_BODY_BYTES >> 20} MB."
    response = problem(error.code or 500, too_large if error.code == 413 else error.description or "")
    response.headers.extend([header for header in error.get_headers() if header[0] != "Content-Type"])
    if error.code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
