"""Every failure as RFC 9457 problem details."""

from http import HTTPStatus

import flask
import msgspec
from werkzeug.exceptions import HTTPException

from keykin.errors import KeykinError, NotFoundError, UnavailableError
from keykin.web.api import MAX_BODY_BYTES, json_response

CONTENT_TYPE = "application/problem+json"


class Problem(msgspec.Struct):
    type: str
    title: str
    status: int
    detail: str


def problem(status: int, detail: str) -> flask.Response:
    return json_response(Problem("about:blank", HTTPStatus(status).phrase, status, detail), status, CONTENT_TYPE)


def from_keykin(error: KeykinError) -> flask.Response:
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
