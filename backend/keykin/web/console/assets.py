"""Styles, the script and the icon. They hold no data, and the sign-in page needs them."""

from pathlib import Path

import flask

from keykin.paths import EXTENSION
from keykin.services.backend import Backend
from keykin.web.api import ANYONE
from keykin.web.console.pages import page

blueprint = flask.Blueprint("assets", __name__)

_OWN = Path(__file__).with_name("static")
# The console wears the panel's colours and controls.
_FOLDERS = {"theme.css": EXTENSION / "common", "icon.svg": EXTENSION / "icons"}


@blueprint.get("/static/<name>")
@page(ANYONE)
def file(_backend: Backend, name: str) -> flask.Response:
    return flask.send_from_directory(_FOLDERS.get(name, _OWN), name)
