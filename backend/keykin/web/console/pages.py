"""What every page shares: its login check, its template's surroundings, and how it shows a failure."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import wraps

import flask
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden, HTTPException

from keykin.errors import KeykinError, NotFoundError, UnavailableError
from keykin.records import Role
from keykin.services.logins import signed_in
from keykin.web import problems
from keykin.web.api import MAX_BODY_BYTES, current_backend
from keykin.web.console.security import browser_secret, check_form, csrf_token, secured

PREFIX = "/console"

View = Callable[..., ResponseReturnValue]

_HTTP_MESSAGES = {
    404: "There is no such page.",
    405: "This address is only for a form. Use its button instead.",
    413: f"That is too much: a form may hold at most {MAX_BODY_BYTES >> 20} MB.",
    500: "Something went wrong. The server's log has the cause.",
}


def page(roles: tuple[Role, ...]) -> Callable[[View], View]:
    """Let only these roles in, or anyone if there are none, and give the view `backend`. It keeps them as `roles`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def handle(**arguments: object) -> flask.Response:
            request, backend = flask.request, current_backend()
            if roles:
                token = flask.g.token = signed_in(backend.store, browser_secret())
                if token is None:
                    back = request.full_path.rstrip("?") if request.method == "GET" else None
                    return _finished(go_to("login.form", next=back))
                if token.role not in roles:
                    raise Forbidden(f"This page needs a token with the role {' or '.join(roles)}.")
            if request.method == "POST":
                request.max_form_memory_size = MAX_BODY_BYTES
                check_form()
            return _finished(view(backend, **arguments))

        handle.__dict__["roles"] = roles
        return handle

    return decorate


def link(view: str, **values: object) -> str:
    return flask.url_for(f"console.{view}", **values)  # type: ignore[arg-type]


def go_to(view: str, **values: object) -> ResponseReturnValue:
    return flask.redirect(link(view, **values), 303)


def render(template: str, **values: object) -> tuple[str, int]:
    problem, status = flask.g.get("problem", (None, 200))
    return flask.render_template(f"console/{template}.html", problem=problem, link=link, **_HELPERS, **values), status


@contextmanager
def problem_shown() -> Iterator[None]:
    """Stop at a failure and put it on the page that is rendered next, so that the form keeps what was typed."""
    try:
        yield
    except KeykinError as error:
        flask.g.problem = _described(error)


def failure(error: Exception) -> flask.Response:
    flask.g.problem = _described(error)
    return _finished(render("failure"))


def unrouted(error: HTTPException) -> flask.Response:
    return failure(error) if flask.request.path.startswith(f"{PREFIX}/") else problems.from_http(error)


def _described(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status = error.code or 500
        return _HTTP_MESSAGES.get(status, error.description or ""), status
    if isinstance(error, UnavailableError):
        # The cause can name hosts and files, so a stranger is not told it.
        flask.current_app.logger.error("%s", error)
        return str(error) if flask.g.get("token") else "The database cannot be used. The server's log says why.", 503
    return str(error), 404 if isinstance(error, NotFoundError) else 422


def _finished(answer: ResponseReturnValue) -> flask.Response:
    return secured(flask.make_response(answer), flask.request.script_root + PREFIX)


_HELPERS = {"csrf_token": csrf_token, "utc": lambda seconds: datetime.fromtimestamp(seconds, UTC)}
