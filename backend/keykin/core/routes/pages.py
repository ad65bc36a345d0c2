"""What every page shares: its surroundings, its defence against forged forms, and how it shows a failure."""

import hmac
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path

import flask
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden, HTTPException

from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, NotFoundError, UnavailableError
from keykin.core.records import Role
from keykin.core.routes.api import ANYONE, MAX_BODY_BYTES, current_backend, from_http
from keykin.core.settings import EXTENSION

COOKIE = "keykin_console"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

PREFIX = "/console"

View = Callable[..., ResponseReturnValue]

_HTTP_MESSAGES = {
    404: "There is no such page.",
    405: "This address is only for a form. Use its button instead.",
    413: f"That is too much: a form may hold at most {MAX_BODY_BYTES >> 20} MB.",
    500: "Something went wrong. The server's log has the cause.",
}

assets = flask.Blueprint("assets", __name__, template_folder="templates")

_OWN = Path(__file__).with_name("static")
# The console wears the panel's colours and controls.
_FOLDERS = {"theme.css": EXTENSION / "common", "icon.svg": EXTENSION / "icons"}


def browser_secret() -> str:
    """A login's secret or, before signing in, a random one that only ties the form to this browser."""
    secret: str = flask.g.get("browser_secret") or flask.request.cookies.get(COOKIE, "")
    return secret


def give_secret(secret: str) -> None:
    flask.g.browser_secret = secret


def csrf_token() -> str:
    return hmac.new(browser_secret().encode(errors="replace"), b"csrf", "sha256").hexdigest()


def check_form() -> None:
    """A sibling site can plant a cookie and so know its token, but it cannot set Sec-Fetch-Site."""
    request = flask.request
    from_here = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    sent = request.form.get("csrf", "").encode(errors="replace")
    if not (from_here and browser_secret() and hmac.compare_digest(sent, csrf_token().encode())):
        raise Forbidden("This form is out of date or came from another site. Go back, reload the page and try again.")


def secured(response: flask.Response, path: str) -> flask.Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    if secret := flask.g.get("browser_secret"):
        # Lax, so that a link to a session in a support ticket arrives signed in.
        response.set_cookie(COOKIE, secret, path=path, httponly=True, samesite="Lax", secure=_uses_tls())
    return response


def _uses_tls() -> bool:
    """Signing in carries an Origin even where the proxy says nothing. Faking either only harms the faker."""
    request = flask.request
    told = (request.headers.get(name, "") for name in ("X-Forwarded-Proto", "Origin"))
    return request.is_secure or any(value.startswith("https") for value in told)


def page(roles: tuple[Role, ...]) -> Callable[[View], View]:
    """Let only these roles in, or anyone if there are none, and give the view `backend`. It keeps them as `roles`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def handle(**arguments: object) -> flask.Response:
            request, backend = flask.request, current_backend()
            if roles:
                token = flask.g.token = flask.current_app.extensions["keykin.gate"].login(backend, browser_secret())
                if token is None:
                    back = request.full_path.rstrip("?") if request.method == "GET" else None
                    return _finished(go_to("access.sign_in_form", next=back))
                if token.role not in roles:
                    raise Forbidden(f"This page needs a token with the role {' or '.join(roles)}.")
            if request.method == "POST":
                request.max_form_memory_size = MAX_BODY_BYTES
                check_form()
            return _finished(view(backend, **arguments))

        handle.__dict__["roles"] = roles
        return handle

    return decorate


def console(subjects: Iterable[flask.Blueprint]) -> flask.Blueprint:
    """The subjects' pages under one prefix, with their styles and their way of failing."""
    blueprint = flask.Blueprint("console", __name__, url_prefix=PREFIX)
    for subject in assets, *subjects:
        blueprint.register_blueprint(subject)
    blueprint.register_error_handler(KeykinError, failure)
    blueprint.register_error_handler(HTTPException, failure)
    # No blueprint hears of a request that matches no route.
    for code in 404, 405:
        blueprint.app_errorhandler(code)(unrouted)
    return blueprint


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
    return failure(error) if flask.request.path.startswith(f"{PREFIX}/") else from_http(error)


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


@assets.get("/static/<name>")
@page(ANYONE)
def file(_backend: Backend, name: str) -> flask.Response:
    return flask.send_from_directory(_FOLDERS.get(name, _OWN), name)
