"""The playground: the methods side by side, a neighbourhood as a graph, and a rewrite step by step.

Its forms use GET, so that a result can be linked to, and POST when there is too much for an address.
"""

from collections import Counter
from contextlib import suppress
from typing import cast, get_args

import flask
from flask.typing import ResponseReturnValue

from keykin.errors import KeykinError, UnavailableError
from keykin.keywords import positives
from keykin.records import DEFAULT_LIMIT, MAX_LIMIT, MAX_TEXT, MAX_TITLE, Language
from keykin.rewrite import settings as rewriting
from keykin.services import playground
from keykin.services.backend import Backend
from keykin.services.suggesting import Draft, is_newcomer
from keykin.suggest.types import Request
from keykin.web.api import STAFF
from keykin.web.console import forms
from keykin.web.console.drawing import draw
from keykin.web.console.pages import page, problem_shown, render

blueprint = flask.Blueprint("playground", __name__)

_NAMES_OFFERED = 1000


@blueprint.route("/suggestions", methods=["GET", "POST"])
@page(STAFF)
def suggestions(backend: Backend) -> ResponseReturnValue:
    if forms.was_sent("keywords"):
        with problem_shown():
            advertiser = _advertiser()
            trials = playground.compare_methods(backend, _request(), advertiser)
            votes = Counter(row.keyword for trial in trials.values() for row in trial.answer.suggestions)
            newcomer = is_newcomer(backend, advertiser)
            return _page(backend, "suggestions", trials=trials, votes=votes, newcomer=newcomer)
    return _page(backend, "suggestions")


@blueprint.get("/graph")
@page(STAFF)
def graph(backend: Backend) -> ResponseReturnValue:
    if forms.was_sent("keywords"):
        with problem_shown():
            found = playground.neighbourhood(backend, positives(forms.keywords("keywords")), _advertiser())
            return _page(backend, "graph", found=found, drawing=draw(found) if found.seeds else None)
    return _page(backend, "graph")


@blueprint.get("/rewrite")
@page(STAFF)
def rewrite(backend: Backend) -> ResponseReturnValue:
    from keykin.services.rewriting import Rewriter

    trace = None
    if forms.was_sent("keyword"):
        with problem_shown():
            method = forms.choice("method", rewriting.METHODS, rewriting.DEFAULT_METHOD)
            trace = backend.part(Rewriter).trace(forms.text("keyword"), _advertiser(), method)
    return _page(backend, "rewrite", trace=trace, methods=rewriting.METHODS)


def _request() -> Request:
    request = Draft(
        keywords=forms.keywords("keywords"),
        title=forms.text("title", MAX_TITLE),
        description=forms.text("description", MAX_TEXT),
        limit=forms.number("limit", DEFAULT_LIMIT, MAX_LIMIT),
        language=cast(Language, forms.choice("language", get_args(Language), "en")),
    ).request()
    if not (request.keywords or request.title or request.description):
        raise KeykinError("Give a keyword, a title or a description.")
    return request


def _advertiser() -> str:
    name: str = forms.text("advertiser") or flask.g.token.advertiser
    return name


def _page(backend: Backend, template: str, **values: object) -> ResponseReturnValue:
    names = []
    with suppress(UnavailableError):
        names = playground.advertiser_names(backend, _NAMES_OFFERED)
    return render(template, advertisers=names, **values)
