"""Routes for load balancers and monitoring."""

import flask

from keykin.services.backend import Backend
from keykin.services.health import Health, health
from keykin.web.api import ANYONE, STAFF, api, json_response

blueprint = flask.Blueprint("status", __name__)


@blueprint.get("/health")
@api(ANYONE)
def show_health(backend: Backend) -> Health:
    """The state of the model, the database and the cache. 503 while the database is down."""
    found = health(backend)
    if found.status == "down":
        flask.abort(json_response(found, 503))
    return found


@blueprint.get("/metrics")
@api(STAFF)
def show_metrics(backend: Backend) -> flask.Response:
    """This host's request counts and times, in Prometheus format."""
    lines = flask.current_app.extensions["keykin.metrics"].exposition(health(backend))
    return flask.Response("\n".join(lines) + "\n", content_type="text/plain; version=0.0.4; charset=utf-8")
