"""The panel for one script tag: the extension's own modules, served to the pages that the operator allows."""

from functools import cache

import flask

from keykin.core.settings import EXTENSION
from keykin.ops.extension.packaging import profiles_json

api_routes = flask.Blueprint("embed", __name__, url_prefix="/embed")

_profiles = cache(profiles_json)


@api_routes.get("/keykin.js")
def script() -> flask.Response:
    return flask.Response('import "./content/embed.js";\n', mimetype="text/javascript")


@api_routes.get("/editors/profiles.json")
def profiles() -> flask.Response:
    return flask.Response(_profiles(), mimetype="application/json")


@api_routes.get("/<any(_locales, common, content, editors, panel, service):folder>/<path:name>")
def source(folder: str, name: str) -> flask.Response:
    return flask.send_from_directory(EXTENSION / folder, name)
