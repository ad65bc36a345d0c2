"""The route that rewrites a keyword, the playground's page for it, and the review queue."""

import flask
import msgspec
from flask.typing import ResponseReturnValue

from keykin.core.backend import Backend
from keykin.core.records import Title, Token
from keykin.core.routes import forms
from keykin.core.routes.api import ANY_TOKEN, STAFF, api
from keykin.core.routes.forms import ROWS_A_PAGE
from keykin.core.routes.metrics import Allowances
from keykin.core.routes.pages import go_to, page, problem_shown, render
from keykin.rewrite.answers import DEFAULT_METHOD, METHODS, Rewrites
from keykin.rewrite.rewriter import Rewriter
from keykin.rewrite.store import GRADES, add_proposal, count_grades, count_ungraded, grade_proposal, list_proposals
from keykin.suggest.routes import viewed_as
from keykin.text.keywords import fold, parse

api_routes = flask.Blueprint("rewrites", __name__)

pages = flask.Blueprint("rewrite", __name__, template_folder="templates")

_LISTS = ("waiting", "graded")


class RewriteRequest(msgspec.Struct):
    """With `only_if_rare`, a keyword that is common or names a place gets a reason and causes no search."""

    keyword: Title
    only_if_rare: bool = False


@api_routes.post("/v1/rewrites")
@api(ANY_TOKEN)
def rewrite(backend: Backend, token: Token, body: RewriteRequest) -> Rewrites:
    """Rewrite a rare keyword into common ones, best first, or say why there are none."""
    answer = backend.part(Rewriter).offer(body.keyword, token.advertiser, only_if_rare=body.only_if_rare)
    if not token.is_staff:
        backend.part(Allowances).spend(token.advertiser, "rounds", len(msgspec.json.encode([body, answer])))
        for candidate in answer.rewrites:
            add_proposal(backend.store, token.advertiser, parse(body.keyword).text, candidate, "candidate")
    return answer


@pages.route("/review", methods=["GET", "POST"])
@page(STAFF)
def queue(backend: Backend) -> ResponseReturnValue:
    """The row that was just graded keeps its place, to show its grade and to be undone."""
    store, shown, number = backend.store, forms.choice("list", _LISTS, "waiting"), forms.page_number()
    search, kept = forms.text("search"), forms.number("proposal", 0)
    if flask.request.method == "POST":
        with problem_shown():
            grade_proposal(store, forms.number("proposal"), _grade("grade"), _grade("was", "none"))
            return go_to("rewrite.queue", list=shown, page=number, search=search or None, proposal=kept)
    found = list_proposals(
        store,
        graded=None if search else shown == "graded",
        search=fold(search),
        also=kept,
        limit=ROWS_A_PAGE + 1,
        offset=(number - 1) * ROWS_A_PAGE,
    )
    return render(
        "review",
        shown=shown,
        search=search,
        proposals=found[:ROWS_A_PAGE],
        page=number,
        more=len(found) > ROWS_A_PAGE,
        grades=count_grades(store),
        ungraded=count_ungraded(store),
    )


def _grade(field: str, default: str = "") -> str | None:
    given = forms.choice(field, (*GRADES, "none"), default)
    return None if given == "none" else given


@pages.get("/rewrite")
@page(STAFF)
def trace(backend: Backend) -> ResponseReturnValue:
    steps = None
    if forms.was_sent("keyword"):
        with problem_shown():
            method = forms.choice("method", METHODS, DEFAULT_METHOD)
            steps = backend.part(Rewriter).trace(forms.text("keyword"), viewed_as(), method)
    return render("rewrite", trace=steps, methods=METHODS)
