"""The playground's pages for suggestions. Forms use GET, so that a result can be linked to, unless too long."""

from collections import Counter
from typing import cast, get_args

import flask
import msgspec
from flask.typing import ResponseReturnValue

from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import DEFAULT_LIMIT, MAX_LIMIT, MAX_TEXT, MAX_TITLE, Language
from keykin.core.routes import forms
from keykin.core.routes.api import MAX_BODY_BYTES, STAFF
from keykin.core.routes.pages import page, problem_shown, render
from keykin.suggest import playground
from keykin.suggest.playground import draw
from keykin.suggest.suggester import Draft, built_suggester, is_newcomer
from keykin.suggest.types import Request
from keykin.text.keywords import checked, positives

pages = flask.Blueprint("suggest", __name__, template_folder="templates")


@pages.route("/suggestions", methods=["GET", "POST"])
@page(STAFF)
def suggestions(backend: Backend) -> ResponseReturnValue:
    if forms.was_sent("keywords"):
        with problem_shown():
            advertiser = viewed_as()
            trials = playground.compare_methods(backend, _request(), advertiser)
            return render(
                "suggestions",
                trials=trials,
                votes=Counter(row.keyword for trial in trials.values() for row in trial.answer.suggestions),
                newcomer=is_newcomer(backend, advertiser),
                rebuilt=forms.text("model") not in ("", built_suggester(backend).info.version),
            )
    return render("suggestions")


@pages.get("/graph")
@page(STAFF)
def graph(backend: Backend) -> ResponseReturnValue:
    if forms.was_sent("keywords"):
        with problem_shown():
            found = playground.neighbourhood(backend, positives(checked(forms.lines("keywords"))), viewed_as())
            return render("graph", found=found, drawing=draw(found) if found.seeds else None)
    return render("graph")


def form_fields(request: Request) -> dict[str, str]:
    """The playground's form, filled in to ask this again. What has no field of its own travels as JSON in `rest`."""
    negatives = [f"-{negative.marked}" for negative in request.negatives]
    fields = {
        "keywords": "\n".join([*request.keywords, *negatives]),
        "accepted": "\n".join(dict.fromkeys(request.accepted)),
        "dismissed": "\n".join(dict.fromkeys(request.dismissed)),
    } | {name: str(getattr(request, name)) for name in ("title", "description", "url", "limit", "language")}
    rest = {name: value for name, value in msgspec.to_builtins(request).items() if name not in {*fields, "negatives"}}
    return fields | {"rest": msgspec.json.encode(rest).decode() if rest else ""}


def _request() -> Request:
    request = Draft(
        keywords=checked(forms.lines("keywords")),
        accepted=checked(forms.lines("accepted")),
        dismissed=checked(forms.lines("dismissed")),
        title=forms.text("title", MAX_TITLE),
        description=forms.text("description", MAX_TEXT),
        url=forms.text("url", MAX_TEXT),
        limit=forms.number("limit", DEFAULT_LIMIT, MAX_LIMIT),
        language=cast(Language, forms.choice("language", get_args(Language), "en")),
    ).request()
    try:
        rest = msgspec.json.decode(forms.text("rest", MAX_BODY_BYTES) or "{}", type=dict[str, object])
        request = msgspec.convert(msgspec.to_builtins(request) | rest, Request)
        request.limit = min(max(request.limit, 1), MAX_LIMIT)
    except (msgspec.DecodeError, RecursionError) as error:
        raise KeykinError("This link is damaged. Open it from the replay again.") from error
    if not (request.keywords or request.title or request.description or request.url):
        raise KeykinError("Give a keyword, a title or a description.")
    return request


def viewed_as() -> str:
    name: str = forms.text("advertiser") or flask.g.token.advertiser
    return name
