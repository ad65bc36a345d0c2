"""The playground's pages for suggestions. Forms use GET, so that a result can be linked to, unless too long."""

from collections import Counter
from contextlib import suppress
from typing import cast, get_args

import flask
from flask.typing import ResponseReturnValue

from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, UnavailableError
from keykin.core.records import DEFAULT_LIMIT, MAX_LIMIT, MAX_TEXT, MAX_TITLE, Language
from keykin.core.routes import forms
from keykin.core.routes.api import STAFF
from keykin.core.routes.pages import page, problem_shown, render
from keykin.suggest import playground
from keykin.suggest.playground import draw
from keykin.suggest.suggester import Draft, is_newcomer
from keykin.suggest.types import Request
from keykin.text.keywords import checked, positives

pages = flask.Blueprint("suggest", __name__, template_folder="templates")

_NAMES_OFFERED = 1000


@pages.route("/suggestions", methods=["GET", "POST"])
@page(STAFF)
def suggestions(backend: Backend) -> ResponseReturnValue:
    if forms.was_sent("keywords"):
        with problem_shown():
            advertiser = viewed_as()
            trials = playground.compare_methods(backend, _request(), advertiser)
            votes = Counter(row.keyword for trial in trials.values() for row in trial.answer.suggestions)
            newcomer = is_newcomer(backend, advertiser)
            return playground_page(backend, "suggestions", trials=trials, votes=votes, newcomer=newcomer)
    return playground_page(backend, "suggestions")


@pages.get("/graph")
@page(STAFF)
def graph(backend: Backend) -> ResponseReturnValue:
    if forms.was_sent("keywords"):
        with problem_shown():
            found = playground.neighbourhood(backend, positives(checked(forms.lines("keywords"))), viewed_as())
            return playground_page(backend, "graph", found=found, drawing=draw(found) if found.seeds else None)
    return playground_page(backend, "graph")


def _request() -> Request:
    request = Draft(
        keywords=checked(forms.lines("keywords")),
        title=forms.text("title", MAX_TITLE),
        description=forms.text("description", MAX_TEXT),
        limit=forms.number("limit", DEFAULT_LIMIT, MAX_LIMIT),
        language=cast(Language, forms.choice("language", get_args(Language), "en")),
    ).request()
    if not (request.keywords or request.title or request.description):
        raise KeykinError("Give a keyword, a title or a description.")
    return request


def viewed_as() -> str:
    name: str = forms.text("advertiser") or flask.g.token.advertiser
    return name


def playground_page(backend: Backend, template: str, **values: object) -> ResponseReturnValue:
    names = []
    with suppress(UnavailableError):
        names = playground.advertiser_names(backend, _NAMES_OFFERED)
    return render(template, advertisers=names, **values)
