"""The console for support staff and admins: pages made on the server, behind a login."""

import flask
from werkzeug.exceptions import HTTPException

from keykin.errors import KeykinError
from keykin.web.console import admin, assets, login, pages, playground, report, review, sessions, status

blueprint = flask.Blueprint("console", __name__, url_prefix=pages.PREFIX, template_folder="templates")
for module in admin, assets, login, playground, report, review, sessions, status:
    blueprint.register_blueprint(module.blueprint)
blueprint.register_error_handler(KeykinError, pages.failure)
blueprint.register_error_handler(HTTPException, pages.failure)
# No blueprint hears of a request that matches no route.
for code in 404, 405:
    blueprint.app_errorhandler(code)(pages.unrouted)
