"""The routes of a publishing session, and the console's pages for its replay and for experiments."""

import flask
from flask.typing import ResponseReturnValue

from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import METHODS, Token
from keykin.core.routes import forms
from keykin.core.routes.api import ADMIN, ANY_TOKEN, STAFF, api
from keykin.core.routes.forms import ROWS_A_PAGE
from keykin.core.routes.pages import go_to, page, problem_shown, render
from keykin.sessions import assignment, publishing
from keykin.sessions import replay as replaying
from keykin.sessions.publishing import EventBatch, EventsStored, Opened, Opening, Publication, Published, RoundRequest
from keykin.sessions.store.experiments import list_experiments, running_experiment, stop_experiment
from keykin.suggest.types import Answer

api_routes = flask.Blueprint("sessions", __name__, url_prefix="/v1/sessions")

pages = flask.Blueprint("sessions", __name__, template_folder="templates")


@api_routes.put("/<uuid:session>")
@api(ANY_TOKEN)
def open_session(backend: Backend, token: Token, session: str, body: Opening) -> Opened:
    """Open a publishing session and fix its method. Safe to repeat."""
    return publishing.open_session(backend, token, session, body)


@api_routes.post("/<uuid:session>/rounds")
@api(ANY_TOKEN)
def next_round(backend: Backend, token: Token, session: str, body: RoundRequest) -> Answer:
    """Get the next round of suggestions. Ranks are numbered after every filter."""
    return publishing.next_round(backend, token, session, body)


@api_routes.post("/<uuid:session>/events")
@api(ANY_TOKEN)
def log_events(backend: Backend, token: Token, session: str, body: EventBatch) -> EventsStored:
    """Log what the advertiser did. Answered after the commit; a repeated `id` is ignored."""
    return EventsStored(publishing.log_events(backend, token, session, body.events))


@api_routes.post("/<uuid:session>/publish")
@api(ANY_TOKEN)
def publish(backend: Backend, token: Token, session: str, body: Publication) -> Published:
    """Record the saved ad, which the next build mines. Safe to repeat."""
    return publishing.publish(backend, token, session, body)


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
    return render("replay", replay=replaying.replay(backend.store, session_id, number), page=number)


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
