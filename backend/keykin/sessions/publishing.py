"""A publishing session from start to end: open it, show rounds, log events, publish."""

import time
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Annotated, Literal

import msgspec

from keykin.access.grants import blocked_phrases
from keykin.ads.store.ads import foreseen_ad, own_negatives
from keykin.ads.store.publications import save_publication
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, NotFoundError
from keykin.core.records import (
    MAX_KEYWORDS,
    METHODS,
    AdChange,
    EventType,
    KeywordList,
    LongText,
    Match,
    Name,
    Title,
    Token,
    Trigger,
)
from keykin.core.routes.metrics import Allowance, Allowances
from keykin.sessions.assignment import assign
from keykin.sessions.store.experiments import running_experiment
from keykin.sessions.store.log import (
    MAX_ROUNDS,
    Event,
    Round,
    Session,
    add_events,
    add_round,
    add_session,
    compressed,
    find_round,
    find_session,
    last_round,
    set_initial_keywords,
    short_code,
    shown_in,
)
from keykin.suggest.outside_ideas import Arrival, OutsideIdeas
from keykin.suggest.suggester import Draft, built_suggester
from keykin.suggest.types import Answer, Request
from keykin.text.keywords import fault, parse, parse_usable, positives

MAX_BATCH = 1000
# All the text of one request. The largest ad group that a platform allows has about a third of it.
MAX_TEXT_BYTES = 1_500_000
# About what a row and its indexes take in the log, beside its texts.
_ROW_BYTES = 200

Count = Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]


class Opening(msgspec.Struct):
    """`keywords` are those already in the ad. Only support and admin tokens may choose `method`."""

    keywords: KeywordList = []
    method: str | None = None


class Opened(msgspec.Struct, omit_defaults=True):
    """`code` is what the advertiser reads out to support. Advertisers are not told `method`."""

    code: str
    advertiser: str
    test: bool
    method: str | None = None


class RoundRequest(Draft, kw_only=True, gc=False):
    """A repeated `id` gets the same round again. `accepted` are the keywords that came from suggestions."""

    keywords: KeywordList
    id: Name | None = None
    trigger: Trigger = "requested"


class EventReport(msgspec.Struct):
    """`original` is the rare keyword behind a rewrite. `age_ms` is how long the event waited to be sent."""

    id: Name
    type: EventType
    keyword: Title
    iteration: Count
    rank: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] | None = None
    source: Literal["rewrite"] | None = None
    original: Title | None = None
    age_ms: Annotated[float, msgspec.Meta(ge=0, le=1e11)] = 0


class EventBatch(msgspec.Struct):
    """Stored whole or not at all."""

    events: Annotated[list[EventReport], msgspec.Meta(max_length=MAX_BATCH)]


class EventsStored(msgspec.Struct):
    """How many of the events were new."""

    stored: int


class Publication(msgspec.Struct):
    """`partial` adds the keywords to the ad and removes none. `confirmed` is false if only a submit was seen."""

    keywords: KeywordList
    id: Name | None = None
    title: Title | None = None
    description: LongText | None = None
    url: LongText | None = None
    negatives: KeywordList | None = None
    confirmed: bool = True
    partial: bool = False


class Published(msgspec.Struct):
    id: str


def open_session(backend: Backend, token: Token, session_id: str, opening: Opening) -> Opened:
    _spend(backend, token, "work", opening.keywords)
    keywords = positives(opening.keywords)
    if find_session(backend.store, session_id) is None:
        method, experiment = _method_for(backend, token, session_id, opening.method)
        add_session(backend.store, session_id, token.advertiser, method, experiment, keywords, token.is_staff)
    elif keywords:
        set_initial_keywords(backend.store, _own_session(backend, token, session_id), keywords)
    session = _own_session(backend, token, session_id)
    return Opened(short_code(session_id), session.advertiser, session.test, session.method if session.test else None)


def next_round(backend: Backend, token: Token, session_id: str, draft: RoundRequest) -> msgspec.Raw:
    """Suggest, and store the list before anyone sees it. The `Answer` is encoded once, for the log and the client."""
    session = _own_session(backend, token, session_id)
    if session.rounds >= MAX_ROUNDS:
        raise KeykinError(f"A publishing session may have {MAX_ROUNDS:,} rounds. Publish the ad, and open it again.")
    _spend(backend, token, "rounds", chain(draft.keywords, draft.accepted, draft.dismissed, draft.negatives))
    request = draft.request()
    request.accepted = request.accepted + session.accepted
    request.dismissed = request.dismissed + session.dismissed
    outside = backend.part(OutsideIdeas).take_arrived(request, session.advertiser, session.method, test=session.test)
    suggester = built_suggester(backend)
    answer = suggester.suggest(session.method, request, session.advertiser, blocked_phrases(backend))
    answer.pending, answer.problems = bool(outside.awaited), outside.problems

    shown = [suggestion.keyword for suggestion in answer.suggestions]
    sources = [suggestion.source or "" for suggestion in answer.suggestions]
    asked = msgspec.json.encode(msgspec.structs.replace(request, keywords=[], outside=[])).decode()
    about = asked, suggester.info.version, sources if any(sources) else None, outside.awaited
    while True:
        answer.iteration = session.rounds + 1
        encoded = msgspec.json.encode(answer)
        kept = compressed(encoded) if draft.id else None
        if add_round(backend.store, session, Round(draft.id, draft.trigger, request.keywords, shown, kept, *about)):
            size = _size([asked, *shown, *sources]) + len(kept or b"")
            backend.part(Allowances).count(session.advertiser, "rounds", size)
            return msgspec.Raw(encoded)
        if draft.id and (earlier := find_round(backend.store, session, draft.id)):
            answer = msgspec.json.decode(earlier[1], type=Answer)
            answer.iteration = earlier[0]
            return msgspec.Raw(msgspec.json.encode(answer))
        session = _own_session(backend, token, session_id)


def outside_arrival(backend: Backend, token: Token, session_id: str) -> Arrival:
    """What has become of the look-ups that the last round went without."""
    session = _own_session(backend, token, session_id)
    iteration, awaited, asked = last_round(backend.store, session)
    language = msgspec.json.decode(asked, type=Request).language if asked else "en"
    return backend.part(OutsideIdeas).arrival(session.advertiser, iteration, awaited, language)


def log_events(backend: Backend, token: Token, session_id: str, reports: list[EventReport]) -> int:
    """Commit the events, and count those that were new."""
    session = _own_session(backend, token, session_id)
    texts = (text for report in reports for text in (report.id, report.keyword, report.original or ""))
    _spend(backend, token, "work", texts, rows=len(reports))
    iterations = {report.iteration for report in reports if report.type == "accepted"}
    shown = shown_in(backend.store, session, iterations) if iterations else {}
    return add_events(backend.store, session, [_event(report, shown.get(report.iteration, [])) for report in reports])


def publish(backend: Backend, token: Token, session_id: str, publication: Publication) -> Published:
    session = _own_session(backend, token, session_id)
    about = publication.title, publication.description, publication.url
    _spend(backend, token, "work", chain(publication.keywords, publication.negatives or [], filter(None, about)))
    marked = [keyword.marked for keyword in parse_usable(publication.keywords) if keyword.negative]
    negatives = marked + [keyword.marked for keyword in parse_usable(publication.negatives or [])]
    ad_id = (publication.id or session_id).strip()
    if not ad_id:
        raise KeykinError("The ad's `id` is blank. Give it a name, or leave `id` out.")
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
        match_types=_match_types(publication.keywords),
    )
    admit = partial(_admit, backend, session)
    save_publication(backend.store, session.key, ad, admit, confirmed=publication.confirmed, test=session.test)
    return Published(ad.id)


def _admit(backend: Backend, session: Session, waiting: list[AdChange], change: AdChange) -> None:
    """Publishes add up, so the limits are held against the ad that this one leaves. Every build reads what is new."""
    before, after = foreseen_ad(backend.store, waiting, change)
    for name, had, has in (
        ("keywords", before.keywords, after.keywords),
        ("negatives", before.negatives, after.negatives),
    ):
        if len(has) > max(MAX_KEYWORDS, len(had)):
            raise KeykinError(f"An ad may have {MAX_KEYWORDS:,} {name}, and this would leave it with {len(has):,}.")
    if not session.test:
        old, new = ({ad.title, ad.description, *ad.keywords} for ad in (before, after))
        backend.part(Allowances).spend(session.advertiser, "keywords", _size(new - old))


def _spend(backend: Backend, token: Token, kind: Allowance, texts: Iterable[str], rows: int = 1) -> None:
    """Before any work is done on the texts, so that a refusal is quick."""
    if (size := _size(texts)) > MAX_TEXT_BYTES:
        raise KeykinError(f"The keywords of one request may take {MAX_TEXT_BYTES / 1e6} MB in all.")
    backend.part(Allowances).spend(token.advertiser, kind, size + rows * _ROW_BYTES)


def _size(texts: Iterable[str]) -> int:
    return len("\n".join(texts).encode())


def _match_types(typed: list[str]) -> dict[str, list[Match]]:
    """Nothing where no keyword has marks: the editor may keep match types elsewhere, or have none."""
    found: dict[str, set[Match]] = defaultdict(set)
    for keyword in parse_usable(typed):
        if not keyword.negative:
            found[keyword.text].add(keyword.match)
    is_marked = any(types != {"broad"} for types in found.values())
    return {text: sorted(types) for text, types in found.items()} if is_marked else {}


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
    return built_suggester(backend).default_method, None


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
