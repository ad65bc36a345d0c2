"""The routes of a publishing session."""

from typing import cast

import flask

from keykin.core.backend import Backend
from keykin.core.records import Token
from keykin.core.routes.api import ANY_TOKEN, api
from keykin.sessions import publishing
from keykin.sessions.publishing import EventBatch, EventsStored, Opened, Opening, Publication, Published, RoundRequest
from keykin.suggest.outside_ideas import Arrival
from keykin.suggest.types import Answer

api_routes = flask.Blueprint("sessions", __name__, url_prefix="/v1/sessions")


@api_routes.put("/<uuid:session>")
@api(ANY_TOKEN)
def open_session(backend: Backend, token: Token, session: str, body: Opening) -> Opened:
    """Open a publishing session and fix its method. Safe to repeat."""
    return publishing.open_session(backend, token, session, body)


@api_routes.post("/<uuid:session>/rounds")
@api(ANY_TOKEN)
def next_round(backend: Backend, token: Token, session: str, body: RoundRequest) -> Answer:
    """Get the next round of suggestions. Ranks are numbered after every filter."""
    return cast(Answer, publishing.next_round(backend, token, session, body))


@api_routes.get("/<uuid:session>/outside")
@api(ANY_TOKEN)
def outside_arrival(backend: Backend, token: Token, session: str) -> Arrival:
    """Ask whether the outside ideas that the last round went without have arrived. Answered at once."""
    return publishing.outside_arrival(backend, token, session)


@api_routes.post("/<uuid:session>/events")
@api(ANY_TOKEN)
def log_events(backend: Backend, token: Token, session: str, body: EventBatch) -> EventsStored:
    """Log what the advertiser did. Answered after the commit; a repeated `id` is ignored."""
    return EventsStored(publishing.log_events(backend, token, session, body.events))


@api_routes.post("/<uuid:session>/publish")
@api(ANY_TOKEN)
def publish(backend: Backend, token: Token, session: str, body: Publication) -> Published:
    """Record the saved ad, which the next build mines. Safe to repeat."""
    return publishing.publish(backend, token, session, body)
