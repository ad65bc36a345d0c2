"""A pretend ad platform's campaign editor, for trying the panel. Only `keykin demo` serves it."""

import flask

blueprint = flask.Blueprint("demo", __name__, url_prefix="/demo", template_folder="templates", static_folder="static")


@blueprint.get("/")
def editor() -> flask.Response:
    page = flask.make_response(flask.render_template("demo/editor.html", token=flask.current_app.config["DEMO_TOKEN"]))
    page.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
    page.headers["Cache-Control"] = "no-store"
    return page
