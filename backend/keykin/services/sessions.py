"""A publishing session from start to end: open it, show rounds, log events, publish."""

import time

import msgspec

from keykin.errors import KeykinError, NotFoundError
from keykin.experiment.assignment import assign
from keykin.keywords import fault, parse, parse_usable, positives
from keykin.records import AdChange
from keykin.services.backend import Backend
from keykin.services.messages import EventReport, Opened, Opening, Publication, Published, RoundRequest
from keykin.store.ads import own_negatives
from keykin.store.events import Event, add_events, find_session, set_initial_keywords
from keykin.store.experiments import running_experiment
from keykin.store.publications import save_publication
from keykin.store.rounds import add_round, find_round, shown_in
from keykin.store.sessions import Session, add_session, short_code
from keykin.store.tokens import Token
from keykin.suggest.names import DEFAULT_METHOD, METHODS
from keykin.suggest.reasons import NO_MODEL
from keykin.suggest.types import Answer


def open_session(backend: Backend, token: Token, session_id: str, opening: Opening) -> Opened:
    keywords = positives(opening.keywords)
    if find_session(backend.store, session_id) is None:
        method, experiment = _method_for(backend, token, session_id, opening.method)
        add_session(backend.store, session_id, token.advertiser, method, experiment, keywords, token.is_staff)
    elif keywords:
        set_initial_keywords(backend.store, _own_session(backend, token, session_id), keywords)
    session = _own_session(backend, token, session_id)
    return Opened(short_code(session_id), session.advertiser, session.test, session.method if session.test else None)


def next_round(backend: Backend, token: Token, session_id: str, draft: RoundRequest) -> Answer:
    """Suggest, and store the list before anyone sees it."""
    session = _own_session(backend, token, session_id)
    request = draft.request()
    request.accepted += session.accepted
    request.dismissed += session.dismissed
    if suggester := backend.suggester():
        answer = suggester.suggest(session.method, request, session.advertiser, backend.blocked())
    else:
        answer = Answer([], NO_MODEL[request.language])

    shown = [suggestion.keyword for suggestion in answer.suggestions]
    for_retries = msgspec.json.encode(answer) if draft.id else None
    while answer.iteration is None:
        answer.iteration = add_round(
            backend.store, session, draft.id, draft.trigger, request.keywords, shown, for_retries
        )
        if answer.iteration is None and draft.id and (earlier := find_round(backend.store, session, draft.id)):
            answer = msgspec.json.decode(earlier[1], type=Answer)
            answer.iteration = earlier[0]
    return answer


def log_events(backend: Backend, token: Token, session_id: str, reports: list[EventReport]) -> int:
    """Commit the events, and count those that were new."""
    session = _own_session(backend, token, session_id)
    iterations = {report.iteration for report in reports if report.type == "accepted"}
    shown = shown_in(backend.store, session, iterations) if iterations else {}
    return add_events(backend.store, session, [_event(report, shown.get(report.iteration, [])) for report in reports])


def publish(backend: Backend, token: Token, session_id: str, publication: Publication) -> Published:
    session = _own_session(backend, token, session_id)
    marked = [keyword.text for keyword in parse_usable(publication.keywords) if keyword.negative]
    negatives = marked + [keyword.text for keyword in parse_usable(publication.negatives or [])]
    ad_id = publication.id or session_id
    if marked and publication.negatives is None:
        # A `-free` among the keywords says nothing about the ad's other negatives.
        negatives = own_negatives(backend.store, session.advertiser, ad_id) + marked
    ad = AdChange(
        id=ad_id,
        advertiser=session.advertiser,
        keywords=positives(publication.keywords),
        title=publication.title,
        description=publication.description,
        url=publication.url,
        negatives=negatives if marked or publication.negatives is not None else None,
        adds_only=publication.partial,
    )
    save_publication(backend.store, session, ad, confirmed=publication.confirmed)
    return Published(ad.id)


def _own_session(backend: Backend, token: Token, session_id: str) -> Session:
    """Staff and the advertiser whom they act as never share a session, or test traffic would reach the measures."""
    session = find_session(backend.store, session_id)
    if session is None or session.advertiser != token.advertiser or session.test != token.is_staff:
        raise NotFoundError("This token has no such publishing session. Open one with PUT first.")
    return session


def _method_for(backend: Backend, token: Token, session_id: str, chosen: str | None) -> tuple[str, str | None]:
    """The method, and the experiment that assigned it."""
    if chosen and token.is_staff:
        if chosen not in METHODS:
            raise KeykinError(f"The method must be one of {', '.join(METHODS)}.")
        return chosen, None
    if experiment := running_experiment(backend.store):
        return assign(experiment, session_id, token.advertiser), experiment.name
    suggester = backend.suggester()
    return suggester.default_method if suggester else DEFAULT_METHOD, None


def _event(report: EventReport, shown: list[str]) -> Event:
    keyword = parse(report.keyword).text
    if why := fault(keyword):
        raise KeykinError(f"The keyword of event {report.id!r} {why}.")
    stood_there = report.rank is not None and shown[report.rank - 1 : report.rank] == [keyword]
    return Event(
        id=report.id,
        type=report.type,
        keyword=keyword,
        iteration=report.iteration,
        rank=report.rank,
        source=report.source,
        original=report.original and parse(report.original).text,
        mismatch=report.type == "accepted" and report.source is None and not stood_there,
        time=time.time() - report.age_ms / 1000,
    )
