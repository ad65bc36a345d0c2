"""The panel for one script tag: the extension's own modules, served to the pages that the operator allows."""

from functools import cache

import flask

from keykin.paths import EXTENSION
from keykin.services.editor_profiles import profiles_json

blueprint = flask.Blueprint("embed", __name__, url_prefix="/embed")

_profiles = cache(profiles_json)


@blueprint.get("/keykin.js")
def script() -> flask.Response:
    return flask.Response('import "./content/embed.js";\n', mimetype="text/javascript")


@blueprint.get("/editors/profiles.json")
def profiles() -> flask.Response:
    return flask.Response(_profiles(), mimetype="application/json")


@blueprint.get("/<any(_locales, common, content, editors, panel, service):folder>/<path:name>")
def source(folder: str, name: str) -> flask.Response:
    return flask.send_from_directory(EXTENSION / folder, name)
