"""The app factory."""

import re

import flask
from flask_cors import CORS
from werkzeug.exceptions import HTTPException
from werkzeug.routing import UUIDConverter

from keykin.access import grants
from keykin.access import routes as access
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.routes import pages
from keykin.core.routes.api import MAX_BODY_BYTES, Gate, from_http, from_keykin, operations
from keykin.core.routes.metrics import Metrics
from keykin.experiments import routes as experiments
from keykin.ops.extension import routes as extension
from keykin.ops.routes import status as ops
from keykin.rewrite import routes as rewrite
from keykin.sessions.routes import api as sessions
from keykin.sessions.routes import pages as replay
from keykin.suggest import routes as suggest
from keykin.workspace import routes as workspace
from keykin.workspace.routes import changes, groups


class SessionId(UUIDConverter):
    """A UUID kept as text, in one spelling."""

    def to_python(self, value: str) -> str:  # type: ignore[override]
        return value.lower()


def create_app(backend: Backend, demo_token: str | None = None) -> flask.Flask:
    """With `demo_token`, the demo campaign editor is served too, and gives that token to whoever opens it."""
    app = flask.Flask("keykin", static_folder=None)
    app.extensions["keykin"] = backend
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, DEMO_TOKEN=demo_token)
    app.url_map.converters["uuid"] = SessionId
    app.register_error_handler(KeykinError, from_keykin)
    app.register_error_handler(HTTPException, from_http)
    app.extensions["keykin.gate"] = Gate(grants.valid_token, grants.signed_in)
    for subject in ops, sessions, access, rewrite, extension:
        app.register_blueprint(subject.api_routes)
    subjects = access, suggest, rewrite, replay, experiments, ops, workspace, groups, changes
    app.register_blueprint(pages.console(subject.pages for subject in subjects))
    if demo_token:
        app.register_blueprint(ops.demo_editor)
    app.add_url_rule("/", "home", lambda: flask.redirect("demo/" if demo_token else "console/"))
    app.extensions["keykin.metrics"] = Metrics(backend, [operation.name for operation in operations(app).values()])
    if origins := backend.settings.origins:
        # flask-cors would take an origin such as http://[::1] for a pattern, so each is given as an exact one.
        exact = [re.compile(re.escape(origin) + r"\Z", re.IGNORECASE) for origin in origins]
        paths = r"/(v1/|embed/|health$)"
        CORS(app, resources=paths, origins=exact, expose_headers=["Retry-After"], max_age=600, always_send=False)
    return app
