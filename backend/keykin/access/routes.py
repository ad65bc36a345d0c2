"""Who may use a route or a page; signing in; and the admin's pages for tokens and the block list."""

import re
import time
from typing import Annotated, cast, get_args

import flask
import msgspec
from flask.typing import ResponseReturnValue

from keykin.access import grants
from keykin.access.grants import create_token
from keykin.access.store import list_tokens, read_blocked, revoke_token
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import METHODS, Name, Role, Token
from keykin.core.routes import forms
from keykin.core.routes.api import ADMIN, ANY_TOKEN, ANYONE, STAFF, api
from keykin.core.routes.forms import ROWS_A_PAGE
from keykin.core.routes.pages import PREFIX, browser_secret, give_secret, go_to, page, problem_shown, render
from keykin.text.keywords import checked

api_routes = flask.Blueprint("tokens", __name__, url_prefix="/v1")

pages = flask.Blueprint("access", __name__, template_folder="templates")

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


@pages.get("/sign-in")
@page(ANYONE)
def sign_in_form(_backend: Backend) -> ResponseReturnValue:
    if not browser_secret():
        give_secret(grants.new_secret())
    return render("sign-in")


@pages.post("/sign-in")
@page(ANYONE)
def sign_in(backend: Backend) -> ResponseReturnValue:
    fields = flask.request.form
    with problem_shown():
        secret = grants.sign_in(backend.store, fields.get("token", ""))
        grants.sign_out(backend.store, browser_secret())
        give_secret(secret)
        wanted = fields.get("next", "")
        path = wanted if _CONSOLE_PAGE.fullmatch(wanted) else f"{PREFIX}/"
        return flask.redirect(flask.request.script_root + path, 303)
    return render("sign-in")


@pages.post("/sign-out")
@page(STAFF)
def sign_out(backend: Backend) -> ResponseReturnValue:
    grants.sign_out(backend.store, browser_secret())
    return go_to("access.sign_in_form")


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
            if not (phrases := checked(forms.lines("phrases"))):
                raise KeykinError("Give at least one phrase to block.")
            grants.block_phrases(backend.store, phrases)
            return go_to("access.blocked")
    return render("blocked", phrases=sorted(read_blocked(backend.store)))


@pages.post("/blocked/remove")
@page(ADMIN)
def unblock(backend: Backend) -> ResponseReturnValue:
    grants.unblock_phrases(backend.store, [forms.text("phrase")])
    return go_to("access.blocked")
