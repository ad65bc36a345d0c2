"""Looking up a publishing session, and its replay."""

import flask
from flask.typing import ResponseReturnValue

from keykin.services import replay as replaying
from keykin.services.backend import Backend
from keykin.web.api import STAFF
from keykin.web.console import forms
from keykin.web.console.forms import ROWS_A_PAGE
from keykin.web.console.pages import go_to, page, problem_shown, render

blueprint = flask.Blueprint("sessions", __name__)


@blueprint.get("/sessions")
@page(STAFF)
def search(backend: Backend) -> ResponseReturnValue:
    found, number = [], forms.page_number()
    with problem_shown():
        text = forms.text("search")
        found = replaying.look_up(backend.store, text, ROWS_A_PAGE + 1, (number - 1) * ROWS_A_PAGE)
        if text and len(found) == 1 and number == 1:
            return go_to("sessions.replay", session_id=found[0].id)
    return render("sessions", sessions=found[:ROWS_A_PAGE], page=number, more=len(found) > ROWS_A_PAGE)


@blueprint.get("/sessions/<uuid:session_id>")
@page(STAFF)
def replay(backend: Backend, session_id: str) -> ResponseReturnValue:
    number = forms.page_number()
    return render("replay", replay=replaying.replay(backend.store, session_id, number), page=number)
