"""The first page: the state of the model, the cache and the database, and what needs attention."""

import flask
from flask.typing import ResponseReturnValue

from keykin.services.backend import Backend
from keykin.services.replay import look_up
from keykin.store.experiments import running_experiment
from keykin.store.rewrites import count_ungraded
from keykin.store.totals import count_rows
from keykin.web.api import STAFF
from keykin.web.console.pages import page, problem_shown, render

blueprint = flask.Blueprint("status", __name__)


@blueprint.get("/")
@page(STAFF)
def overview(backend: Backend) -> ResponseReturnValue:
    store, suggester = backend.store, None
    with problem_shown():
        suggester = backend.suggester()
    return render(
        "overview",
        model=suggester and suggester.info,
        default_method=suggester and suggester.default_method,
        min_advertisers=backend.settings.min_advertisers,
        cache=backend.cache.state(),
        database="SQLite" if store.traffic.file else "PostgreSQL",
        rows=count_rows(store),
        experiment=running_experiment(store),
        ungraded=count_ungraded(store),
        sessions=look_up(store, "", 6),
    )
