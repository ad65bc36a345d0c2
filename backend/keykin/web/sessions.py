"""The routes of a publishing session."""

from flask import Blueprint

from keykin.services import sessions
from keykin.services.backend import Backend
from keykin.services.messages import EventBatch, EventsStored, Opened, Opening, Publication, Published, RoundRequest
from keykin.store.tokens import Token
from keykin.suggest.types import Answer
from keykin.web.api import ANY_TOKEN, api

blueprint = Blueprint("sessions", __name__, url_prefix="/v1/sessions")


@blueprint.put("/<uuid:session>")
@api(ANY_TOKEN)
def open_session(backend: Backend, token: Token, session: str, body: Opening) -> Opened:
    """Open a publishing session and fix its method. Safe to repeat."""
    return sessions.open_session(backend, token, session, body)


@blueprint.post("/<uuid:session>/rounds")
@api(ANY_TOKEN)
def next_round(backend: Backend, token: Token, session: str, body: RoundRequest) -> Answer:
    """Get the next round of suggestions. Ranks are numbered after every filter."""
    return sessions.next_round(backend, token, session, body)


@blueprint.post("/<uuid:session>/events")
@api(ANY_TOKEN)
def log_events(backend: Backend, token: Token, session: str, body: EventBatch) -> EventsStored:
    """Log what the advertiser did. Answered after the commit; a repeated `id` is ignored."""
    return EventsStored(sessions.log_events(backend, token, session, body.events))


@blueprint.post("/<uuid:session>/publish")
@api(ANY_TOKEN)
def publish(backend: Backend, token: Token, session: str, body: Publication) -> Published:
    """Record the saved ad, which the next build mines. Safe to repeat."""
    return sessions.publish(backend, token, session, body)
