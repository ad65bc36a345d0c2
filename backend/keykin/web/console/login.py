"""Signing in and out."""

import re

import flask
from flask.typing import ResponseReturnValue

from keykin.services import logins
from keykin.services.backend import Backend
from keykin.web.api import ANYONE, STAFF
from keykin.web.console.pages import PREFIX, go_to, page, problem_shown, render
from keykin.web.console.security import browser_secret, give_secret

blueprint = flask.Blueprint("login", __name__)

_CONSOLE_PAGE = re.compile(rf"{PREFIX}/[\w/-]*(\?[^\x00-\x1f\x7f]*)?")


@blueprint.get("/sign-in")
@page(ANYONE)
def form(_backend: Backend) -> ResponseReturnValue:
    if not browser_secret():
        give_secret(logins.new_secret())
    return render("sign-in")


@blueprint.post("/sign-in")
@page(ANYONE)
def sign_in(backend: Backend) -> ResponseReturnValue:
    fields = flask.request.form
    with problem_shown():
        secret = logins.sign_in(backend.store, fields.get("token", ""))
        logins.sign_out(backend.store, browser_secret())
        give_secret(secret)
        wanted = fields.get("next", "")
        path = wanted if _CONSOLE_PAGE.fullmatch(wanted) else f"{PREFIX}/"
        return flask.redirect(flask.request.script_root + path, 303)
    return render("sign-in")


@blueprint.post("/sign-out")
@page(STAFF)
def sign_out(backend: Backend) -> ResponseReturnValue:
    logins.sign_out(backend.store, browser_secret())
    return go_to("login.form")
