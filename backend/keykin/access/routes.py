"""Who may use a route or a page; signing in; and the admin's pages for tokens and the block list."""

import re
import time
from typing import Annotated, cast, get_args

import flask
import msgspec
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import TooManyRequests

from keykin.access import grants
from keykin.access.grants import create_token
from keykin.access.store import NO_TOKEN, advertiser_names, find_token, list_tokens, read_blocked, revoke_token
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import METHODS, Name, Role, Token
from keykin.core.routes import forms
from keykin.core.routes.api import ADMIN, ANY_TOKEN, ANYONE, STAFF, api, json_response
from keykin.core.routes.forms import ROWS_A_PAGE
from keykin.core.routes.language import translated
from keykin.core.routes.metrics import RateLimit, shared_counters
from keykin.core.routes.pages import PREFIX, WORKSPACE, give_login, go_to, login_secret, page, problem_shown, render

api_routes = flask.Blueprint("tokens", __name__, url_prefix="/v1")

pages = flask.Blueprint("access", __name__, template_folder="templates")

SIGN_INS_A_MINUTE = 30

_CONSOLE_PAGE = re.compile(rf"{PREFIX}/[\w/-]*(\?[^\x00-\x1f\x7f]*)?")


class Account(msgspec.Struct, omit_defaults=True):
    """`methods` are those that a support or admin token may force."""

    role: Role
    advertiser: str
    methods: list[str] | None = None


class TokenRequest(msgspec.Struct):
    advertiser: Name
    seconds: Annotated[int, msgspec.Meta(ge=1, le=24 * 3600)] = 3600


class NewToken(msgspec.Struct):
    """`expires` is in seconds since 1970."""

    token: str
    expires: int


@api_routes.get("/me")
@api(ANY_TOKEN)
def account(_backend: Backend, token: Token) -> Account:
    """Whose token this is."""
    return Account(token.role, token.advertiser, list(METHODS) if token.is_staff else None)


@api_routes.post("/tokens")
@api(ADMIN)
def short_lived_token(backend: Backend, body: TokenRequest) -> NewToken:
    """A short-lived advertiser token, for an editor's server to put in its page."""
    expires = int(time.time()) + body.seconds
    return NewToken(create_token(backend.store, "advertiser", body.advertiser, body.seconds), expires)


class _SignIns(RateLimit):
    """Refusals are counted together and logins by token, so a stranger's guesses keep no rightful token out."""

    def __init__(self, backend: Backend) -> None:
        self._limit = SIGN_INS_A_MINUTE
        self._counters = shared_counters(backend.settings.home / "sign-in.counters", 3 * self._SLOTS)


@pages.get("/sign-in")
@page(ANYONE)
def sign_in_form(_backend: Backend) -> ResponseReturnValue:
    return render("sign-in")


@pages.post("/sign-in")
@page(ANYONE)
def sign_in(backend: Backend) -> ResponseReturnValue:
    fields = flask.request.form
    with problem_shown():
        token = _begin_login(backend, fields.get("token", "").strip())
        wanted = fields.get("next", "")
        if not _CONSOLE_PAGE.fullmatch(wanted) or not (token.is_staff or wanted.startswith(WORKSPACE)):
            wanted = f"{PREFIX}/" if token.is_staff else WORKSPACE
        return flask.redirect(flask.request.script_root + wanted, 303)
    return render("sign-in")


def _begin_login(backend: Backend, secret: str) -> Token:
    found = find_token(backend.store, secret)
    token = found if found and found.is_valid else None
    if wait := backend.part(_SignIns).wait(token.key if token else NO_TOKEN):
        message = translated("Too many attempts to sign in. Try again in {n} s.", n=wait)
        raise TooManyRequests(message, retry_after=wait)
    if token is None:
        raise KeykinError("That token is not valid. It may have expired or been revoked.")
    # Another tab may have signed in already, and its panel still needs that login.
    if grants.signed_in(backend, login_secret()) != token:
        grants.sign_out(backend.store, login_secret())
        give_login(grants.sign_in(backend.store, token))
    return token


@pages.route("/first-admin", methods=["GET", "POST"])
@page(ANYONE)
def first_admin(backend: Backend) -> ResponseReturnValue:
    """Opening the link uses nothing up, since terminals and chat programs open links to preview them."""
    created = None
    if flask.request.method == "POST":
        created = grants.create_first_admin(backend.store, forms.text("key"))
        _begin_login(backend, created)
    return render("first-admin", created=created, workspace=flask.request.script_root + WORKSPACE)


@pages.post("/sign-out")
@page(ANY_TOKEN)
def sign_out(backend: Backend) -> ResponseReturnValue:
    grants.sign_out(backend.store, login_secret())
    return go_to("access.sign_in_form")


@pages.get("/advertisers")
@page(STAFF)
def advertisers(backend: Backend) -> ResponseReturnValue:
    """For a field that completes a name as it is typed. The shortest come first, so a whole name is among them."""
    return json_response(sorted(advertiser_names(backend.store, forms.text("search")), key=len)[:ROWS_A_PAGE])


@pages.route("/tokens", methods=["GET", "POST"])
@page(ADMIN)
def tokens(backend: Backend) -> ResponseReturnValue:
    """A new token is shown in the answer to its form, so that it passes through no URL or cookie."""
    created, search, number = None, forms.text("search").lower(), forms.page_number()
    if flask.request.method == "POST":
        with problem_shown():
            role, advertiser = cast(Role, forms.choice("role", get_args(Role))), forms.text("advertiser")
            seconds = forms.number("days", 0, 36_500) * 86_400
            created = grants.create_token(backend.store, role, advertiser, seconds or None)
    found = [token for token in reversed(list_tokens(backend.store)) if search in token.advertiser.lower()]
    rest = found[(number - 1) * ROWS_A_PAGE :]
    return render("tokens", created=created, tokens=rest[:ROWS_A_PAGE], page=number, more=len(rest) > ROWS_A_PAGE)


@pages.post("/tokens/revoke")
@page(ADMIN)
def revoke(backend: Backend) -> ResponseReturnValue:
    revoke_token(backend.store, forms.number("number"))
    return go_to("access.tokens")


@pages.route("/blocked", methods=["GET", "POST"])
@page(ADMIN)
def blocked(backend: Backend) -> ResponseReturnValue:
    if flask.request.method == "POST":
        with problem_shown():
            if not (phrases := forms.lines("phrases")):
                raise KeykinError("Give at least one phrase to block.")
            grants.block_phrases(backend.store, phrases)
            return go_to("access.blocked")
    return render("blocked", phrases=sorted(read_blocked(backend.store)))


@pages.post("/blocked/remove")
@page(ADMIN)
def unblock(backend: Backend) -> ResponseReturnValue:
    grants.unblock_phrases(backend.store, [forms.text("phrase")])
    return go_to("access.blocked")
