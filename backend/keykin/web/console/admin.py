"""What only admins may change: tokens, the block list and experiments."""

from typing import cast, get_args

import flask
from flask.typing import ResponseReturnValue

from keykin.errors import KeykinError
from keykin.records import Role
from keykin.services import access
from keykin.services import experiments as experimenting
from keykin.services.backend import Backend
from keykin.store.blocked import read_blocked
from keykin.store.experiments import list_experiments, running_experiment, stop_experiment
from keykin.store.tokens import list_tokens, revoke_token
from keykin.suggest.names import METHODS
from keykin.web.api import ADMIN
from keykin.web.console import forms
from keykin.web.console.forms import ROWS_A_PAGE
from keykin.web.console.pages import go_to, page, problem_shown, render

blueprint = flask.Blueprint("admin", __name__)


@blueprint.route("/tokens", methods=["GET", "POST"])
@page(ADMIN)
def tokens(backend: Backend) -> ResponseReturnValue:
    """A new token is shown in the answer to its form, so that it passes through no URL or cookie."""
    created, search, number = None, forms.text("search").lower(), forms.page_number()
    if flask.request.method == "POST":
        with problem_shown():
            role, advertiser = cast(Role, forms.choice("role", get_args(Role))), forms.text("advertiser")
            seconds = forms.number("days", 0, 36_500) * 86_400
            created = access.create_token(backend.store, role, advertiser, seconds or None)
    found = [token for token in reversed(list_tokens(backend.store)) if search in token.advertiser.lower()]
    rest = found[(number - 1) * ROWS_A_PAGE :]
    return render("tokens", created=created, tokens=rest[:ROWS_A_PAGE], page=number, more=len(rest) > ROWS_A_PAGE)


@blueprint.post("/tokens/revoke")
@page(ADMIN)
def revoke(backend: Backend) -> ResponseReturnValue:
    revoke_token(backend.store, forms.number("number"))
    return go_to("admin.tokens")


@blueprint.route("/blocked", methods=["GET", "POST"])
@page(ADMIN)
def blocked(backend: Backend) -> ResponseReturnValue:
    if flask.request.method == "POST":
        with problem_shown():
            if not (phrases := forms.keywords("phrases")):
                raise KeykinError("Give at least one phrase to block.")
            access.block_phrases(backend.store, phrases)
            return go_to("admin.blocked")
    return render("blocked", phrases=sorted(read_blocked(backend.store)))


@blueprint.post("/blocked/remove")
@page(ADMIN)
def unblock(backend: Backend) -> ResponseReturnValue:
    access.unblock_phrases(backend.store, [forms.text("phrase")])
    return go_to("admin.blocked")


@blueprint.route("/experiments", methods=["GET", "POST"])
@page(ADMIN)
def experiments(backend: Backend) -> ResponseReturnValue:
    if flask.request.method == "POST":
        with problem_shown():
            weights = {method: experimenting.parse_weight(method, forms.text(method, 20) or "0") for method in METHODS}
            by_advertiser = forms.was_sent("by_advertiser")
            experimenting.start_experiment(backend.store, forms.text("name"), weights, by_advertiser=by_advertiser)
            return go_to("admin.experiments")
    return render("experiments", experiments=list_experiments(backend.store), methods=METHODS)


@blueprint.post("/experiments/stop")
@page(ADMIN)
def stop(backend: Backend) -> ResponseReturnValue:
    """A stopped experiment cannot go on, so a page left open must not stop a later one."""
    running = running_experiment(backend.store)
    if running is None or running.name != forms.text("name"):
        raise KeykinError("That experiment is not running.")
    stop_experiment(backend.store)
    return go_to("admin.experiments")
