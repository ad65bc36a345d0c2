"""The review queue for rewrites."""

import flask
from flask.typing import ResponseReturnValue

from keykin.services.backend import Backend
from keykin.store.rewrites import GRADES, count_grades, count_ungraded, grade_proposal, list_proposals
from keykin.web.api import STAFF
from keykin.web.console import forms
from keykin.web.console.forms import ROWS_A_PAGE
from keykin.web.console.pages import go_to, page, render

blueprint = flask.Blueprint("review", __name__)

_LISTS = ("waiting", "graded")


@blueprint.get("/review")
@page(STAFF)
def queue(backend: Backend) -> ResponseReturnValue:
    store, shown, number = backend.store, forms.choice("list", _LISTS, "waiting"), forms.page_number()
    found = list_proposals(store, graded=shown == "graded", limit=ROWS_A_PAGE + 1, offset=(number - 1) * ROWS_A_PAGE)
    return render(
        "review",
        shown=shown,
        proposals=found[:ROWS_A_PAGE],
        page=number,
        more=len(found) > ROWS_A_PAGE,
        grades=count_grades(store),
        ungraded=count_ungraded(store),
        just_graded=forms.number("graded", 0),
    )


@blueprint.post("/review")
@page(STAFF)
def grade(backend: Backend) -> ResponseReturnValue:
    proposal, given = forms.number("proposal"), forms.choice("grade", (*GRADES, "none"))
    shown, number = forms.choice("list", _LISTS, "waiting"), forms.page_number()
    grade_proposal(backend.store, proposal, None if given == "none" else given)
    can_undo = shown == "waiting" and given != "none"
    return go_to("review.queue", list=shown, page=number, graded=proposal if can_undo else None)
