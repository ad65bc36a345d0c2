"""Routes for monitoring, the console's first page, and the demo's editor."""

import flask
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from keykin.access.grants import min_advertisers, valid_token
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.routes.api import ADMIN, ANY_TOKEN, ANYONE, STAFF, api, json_response
from keykin.core.routes.pages import failure, go_to, page, problem_shown, render
from keykin.ops.health import Health, health
from keykin.ops.store import count_rows
from keykin.rewrite.store import count_ungraded
from keykin.sessions.replay import look_up
from keykin.sessions.store.experiments import running_experiment
from keykin.suggest.suggester import current_suggester
from keykin.workspace.builds import ask_for_build, is_building, read_builds
from keykin.workspace.routes import work_for
from keykin.workspace.routes.groups import edit

api_routes = flask.Blueprint("status", __name__)

pages = flask.Blueprint("ops", __name__, template_folder="templates")

demo_editor = flask.Blueprint("demo", __name__, url_prefix="/demo")
for _kind in KeykinError, HTTPException:
    demo_editor.register_error_handler(_kind, failure)


@api_routes.get("/health")
@api(ANYONE)
def show_health(backend: Backend) -> Health:
    """The state of the model, the database and the cache. 503 while the database is down."""
    found = health(backend)
    if found.status == "down":
        flask.abort(json_response(found, 503))
    return found


@api_routes.get("/metrics")
@api(STAFF)
def show_metrics(backend: Backend) -> flask.Response:
    """This host's request counts and times, in Prometheus format."""
    found = health(backend)
    gauges = {"cache_up": int(found.cache == "ok"), "model_built_seconds": found.model.built if found.model else 0}
    lines = flask.current_app.extensions["keykin.metrics"].exposition(gauges)
    return flask.Response("\n".join(lines) + "\n", content_type="text/plain; version=0.0.4; charset=utf-8")


@pages.get("/")
@page(ANY_TOKEN)
def overview(backend: Backend) -> ResponseReturnValue:
    if not flask.g.token.is_staff:
        return go_to("groups.groups")
    flask.g.language = "en"
    store, suggester = backend.store, None
    with problem_shown():
        suggester = current_suggester(backend)
    return render(
        "overview",
        model=suggester and suggester.info,
        default_method=suggester and suggester.default_method,
        min_advertisers=min_advertisers(backend),
        builds=read_builds(backend.settings),
        building=is_building(backend.settings),
        cache=backend.cache.state(),
        database="SQLite" if store.traffic.file else "PostgreSQL",
        rows=count_rows(store),
        experiment=running_experiment(store),
        ungraded=count_ungraded(store),
        sessions=look_up(store, "", 6),
    )


@pages.post("/build")
@page(ADMIN)
def build(backend: Backend) -> ResponseReturnValue:
    ask_for_build(backend.settings)
    return go_to("ops.overview")


@demo_editor.route("/", methods=["GET", "POST"])
@page(ANYONE)
def editor(backend: Backend) -> ResponseReturnValue:
    """The workspace's editor, with no signing in."""
    secret = flask.current_app.config["DEMO_TOKEN"]
    if (token := valid_token(backend, secret)) is None:
        raise KeykinError("The demo's token was revoked. Restart the demo.")
    flask.g.token, flask.g.in_demo = token, True
    work_for(backend, token.advertiser)
    return edit(backend, token.advertiser, secret)
