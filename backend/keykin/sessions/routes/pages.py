"""The console's pages for a session's replay and for experiments."""

import flask
from flask.typing import ResponseReturnValue

from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import METHODS
from keykin.core.routes import forms
from keykin.core.routes.api import ADMIN, STAFF
from keykin.core.routes.forms import ROWS_A_PAGE
from keykin.core.routes.pages import go_to, page, problem_shown, render
from keykin.sessions import assignment
from keykin.sessions import replay as replaying
from keykin.sessions.store.experiments import list_experiments, running_experiment, stop_experiment
from keykin.suggest.routes import form_fields

pages = flask.Blueprint("sessions", __name__, template_folder="templates")


@pages.get("/sessions")
@page(STAFF)
def search(backend: Backend) -> ResponseReturnValue:
    found, number = [], forms.page_number()
    with problem_shown():
        text = forms.text("search")
        found = replaying.look_up(backend.store, text, ROWS_A_PAGE + 1, (number - 1) * ROWS_A_PAGE)
        if text and len(found) == 1 and number == 1:
            return go_to("sessions.replay", session_id=found[0].id)
    return render("sessions", sessions=found[:ROWS_A_PAGE], page=number, more=len(found) > ROWS_A_PAGE)


@pages.get("/sessions/<uuid:session_id>")
@page(STAFF)
def replay(backend: Backend, session_id: str) -> ResponseReturnValue:
    number = forms.page_number()
    found = replaying.replay(backend.store, session_id, number)
    return render("replay", replay=found, page=number, playground_fields=form_fields)


@pages.route("/experiments", methods=["GET", "POST"])
@page(ADMIN)
def experiments(backend: Backend) -> ResponseReturnValue:
    if flask.request.method == "POST":
        with problem_shown():
            weights = {method: assignment.parse_weight(method, forms.text(method, 20) or "0") for method in METHODS}
            by_advertiser = forms.was_sent("by_advertiser")
            assignment.start_experiment(backend.store, forms.text("name"), weights, by_advertiser=by_advertiser)
            return go_to("sessions.experiments")
    return render("experiments", experiments=list_experiments(backend.store), methods=METHODS)


@pages.post("/experiments/stop")
@page(ADMIN)
def stop(backend: Backend) -> ResponseReturnValue:
    """A stopped experiment cannot go on, so a page left open must not stop a later one."""
    running = running_experiment(backend.store)
    if running is None or running.name != forms.text("name"):
        raise KeykinError("That experiment is not running.")
    stop_experiment(backend.store)
    return go_to("sessions.experiments")
