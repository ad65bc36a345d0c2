"""The console's cookie, its defence against forged requests, and the headers of every answer."""

import hmac

import flask
from werkzeug.exceptions import Forbidden

COOKIE = "keykin_console"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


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
