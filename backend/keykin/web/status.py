"""Routes for load balancers and monitoring."""

import flask

from keykin.services.backend import Backend
from keykin.services.health import Health, health
from keykin.web.api import ANYONE, api, json_response

blueprint = flask.Blueprint("status", __name__)


@blueprint.get("/health")
@api(ANYONE)
def state(backend: Backend) -> Health:
    """The state of the model, the database and the cache. 503 while the database is down."""
    found = health(backend)
    if found.status == "down":
        flask.abort(json_response(found, 503))
    return found
