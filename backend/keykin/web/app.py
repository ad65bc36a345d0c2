"""The app factory."""

import re

import flask
from flask_cors import CORS
from werkzeug.exceptions import HTTPException
from werkzeug.routing import UUIDConverter

from keykin.errors import KeykinError
from keykin.services.backend import Backend
from keykin.web import console, demo, embed, problems, rewrites, sessions, status, tokens
from keykin.web.api import MAX_BODY_BYTES, operations
from keykin.web.fast_lane import FastLane
from keykin.web.metrics import Metrics


class SessionId(UUIDConverter):
    """A UUID kept as text, in one spelling."""

    def to_python(self, value: str) -> str:  # type: ignore[override]
        return value.lower()


def create_app(backend: Backend, demo_token: str | None = None) -> flask.Flask:
    """With `demo_token`, the demo campaign editor is served too, and gives that token to whoever opens it."""
    app = flask.Flask("keykin.web", static_folder=None)
    app.extensions["keykin"] = backend
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, DEMO_TOKEN=demo_token)
    app.url_map.converters["uuid"] = SessionId
    app.register_error_handler(KeykinError, problems.from_keykin)
    app.register_error_handler(HTTPException, problems.from_http)
    for subject in status, sessions, tokens, rewrites, embed, console:
        app.register_blueprint(subject.blueprint)
    if demo_token:
        app.register_blueprint(demo.blueprint)
    app.add_url_rule("/", "home", lambda: flask.redirect("demo/" if demo_token else "console/"))
    app.extensions["keykin.metrics"] = Metrics(backend, [operation.name for operation in operations(app).values()])
    if origins := backend.settings.origins:
        # flask-cors would take an origin such as http://[::1] for a pattern, so each is given as an exact one.
        exact = [re.compile(re.escape(origin) + r"\Z", re.IGNORECASE) for origin in origins]
        paths = r"/(v1/|embed/|health$)"
        CORS(app, resources=paths, origins=exact, expose_headers=["Retry-After"], max_age=600, always_send=False)
    app.wsgi_app = FastLane(app, origins)  # type: ignore[method-assign]
    return app
