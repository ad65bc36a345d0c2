"""What every page shares: its surroundings, its defence against forged forms, and how it shows a failure."""

import hmac
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from urllib.parse import urlsplit

import flask
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden, HTTPException

from keykin.core.backend import Backend, in_request
from keykin.core.errors import KeykinError, NotFoundError, UnavailableError
from keykin.core.records import Role
from keykin.core.routes.api import ANYONE, MAX_BODY_BYTES, current_backend, from_http
from keykin.core.routes.language import browser_language, number, translated
from keykin.core.settings import EXTENSION

COOKIE = "keykin_console"
# It ties forms to this browser. It outlasts logins, so that signing in spoils no form in another tab.
_FORMS_COOKIE = "keykin_forms"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

PREFIX = "/console"
WORKSPACE = f"{PREFIX}/workspace/"

View = Callable[..., ResponseReturnValue]

_HTTP_MESSAGES = {
    404: "There is no such page.",
    405: "This address is only for a form. Use its button instead.",
    500: "Something went wrong. The server's log has the cause.",
}

_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z])")
_COMMAND = re.compile(r"`keykin |(?<= )--[a-z]")

assets = flask.Blueprint("assets", __name__, template_folder="templates")

_OWN = Path(__file__).with_name("static")
# The console wears the panel's colours and controls.
_FOLDERS = {"theme.css": EXTENSION / "common", "icon.svg": EXTENSION / "icons"}


def login_secret() -> str:
    return flask.request.cookies.get(COOKIE, "")


def give_login(secret: str) -> None:
    flask.g.new_login = secret


def csrf_token() -> str:
    secret = flask.request.cookies.get(_FORMS_COOKIE) or flask.g.setdefault("forms_secret", secrets.token_urlsafe(32))
    return hmac.new(secret.encode(errors="replace"), b"csrf", "sha256").hexdigest()


def check_form() -> None:
    """A sibling site can plant a cookie and so know its token, but it cannot set Sec-Fetch-Site."""
    request = flask.request
    from_here = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    sent = request.form.get("csrf", "").encode(errors="replace")
    if not (from_here and hmac.compare_digest(sent, csrf_token().encode())):
        raise Forbidden("This form is out of date or came from another site. Go back, reload the page and try again.")


def _uses_tls() -> bool:
    """Signing in carries an Origin even where the proxy says nothing. Faking either only harms the faker."""
    request = flask.request
    told = (request.headers.get(name, "") for name in ("X-Forwarded-Proto", "Origin"))
    return request.is_secure or any(value.startswith("https") for value in told)


def page(roles: tuple[Role, ...], max_bytes: int = MAX_BODY_BYTES) -> Callable[[View], View]:
    """Let only these roles in, or anyone if there are none, and give the view `backend`. It keeps them as `roles`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def handle(**arguments: object) -> flask.Response:
            request, backend = flask.request, current_backend()
            is_for_staff = roles and "advertiser" not in roles and not request.path.startswith(WORKSPACE)
            flask.g.language = "en" if is_for_staff else browser_language()
            if roles:
                token = flask.g.token = flask.current_app.extensions["keykin.gate"].login(backend, login_secret())
                if token is None:
                    return _finished(_to_sign_in())
                if token.role not in roles:
                    raise Forbidden(f"This page needs a token with the role {' or '.join(roles)}.")
            if request.method == "POST":
                request.max_content_length, request.max_form_memory_size = max_bytes, MAX_BODY_BYTES
                check_form()
            outside_request = in_request.set(True)
            try:
                return _finished(view(backend, **arguments))
            finally:
                in_request.reset(outside_request)

        handle.__dict__["roles"] = roles
        return handle

    return decorate


def _to_sign_in() -> ResponseReturnValue:
    """And then back. A form that was sent is not acted on, and the sign-in page says so."""
    request = flask.request
    if request.method != "POST":
        return go_to("access.sign_in_form", next=request.full_path.rstrip("?"))
    back = None
    with suppress(ValueError):
        came_from = urlsplit(request.referrer or "")
        back = f"{came_from.path.removeprefix(request.script_root)}?{came_from.query}".rstrip("?") or None
    return go_to("access.sign_in_form", next=back, unsent="yes")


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


def without_commands(message: str) -> str:
    """Less its sentences about commands and their options, which are of no use to someone in a browser."""
    first, *rest = _SENTENCE_END.split(message)
    return " ".join([first, *(sentence for sentence in rest if not _COMMAND.search(sentence))])


def _described(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status = error.code or 500
        if status == 413:
            most = (flask.request.max_content_length or 0) >> 20
            return translated("That is too much: this form takes at most {n} MB.", n=most), status
        return translated(_HTTP_MESSAGES.get(status, error.description or "")), status
    message = translated(without_commands(str(error)))
    if isinstance(error, UnavailableError):
        # The cause can name hosts and files, so only staff are told it.
        flask.current_app.logger.error("%s", error)
        is_staff = flask.g.get("token") and flask.g.token.is_staff
        return message if is_staff else translated("The database cannot be used. The server's log says why."), 503
    return message, 404 if isinstance(error, NotFoundError) else 422


def _finished(answer: ResponseReturnValue) -> flask.Response:
    response, root = flask.make_response(answer), flask.request.script_root
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    for name, key, path in (COOKIE, "new_login", PREFIX), (_FORMS_COOKIE, "forms_secret", "/"):
        if secret := flask.g.get(key):
            # Lax, so that a link to a session in a support ticket arrives signed in.
            response.set_cookie(name, secret, path=root + path, httponly=True, samesite="Lax", secure=_uses_tls())
    return response


_HELPERS = {
    "csrf_token": csrf_token,
    "number": number,
    "t": translated,
    "utc": lambda seconds: datetime.fromtimestamp(seconds, UTC),
    "without_commands": without_commands,
}


@assets.get("/static/<name>")
@page(ANYONE)
def file(_backend: Backend, name: str) -> flask.Response:
    return flask.send_from_directory(_FOLDERS.get(name, _OWN), name)
