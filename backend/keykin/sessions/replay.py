"""Find a publishing session, and tell it again round by round."""

import re
from collections import defaultdict
from typing import NamedTuple

import msgspec

from keykin.ads.store.ads import read_ads
from keykin.core.errors import NotFoundError
from keykin.core.records import Ad
from keykin.core.store.database import Store
from keykin.sessions.store import replay as stored
from keykin.sessions.store.log import Event, Session, find_round, find_session, standing
from keykin.sessions.store.replay import StoredPublication, StoredRound, Summary
from keykin.suggest.types import Answer, Request, Suggestion

ROUNDS_A_PAGE = 20
_OTHER_SAVES = 10

# Codes have none of these digits, so whoever read one out meant the letter.
_LOOK_ALIKES = str.maketrans("018", "OIB")


class Scene(NamedTuple):
    """A round, and what the advertiser did while it stood on screen."""

    round: StoredRound
    request: Request
    answer: Answer
    # How many rows were on screen, or None where the panel is one that does not say.
    seen: int | None
    events: list[Event]
    # The type of each suggestion's last event in this round.
    last_events: dict[str, str]


class Replay(NamedTuple):
    session: Summary
    initial_keywords: list[str]
    first_events: list[Event]
    scenes: list[Scene]
    publication: StoredPublication | None
    # The ad as it stands, where that is no longer what this session published.
    changed_ad: Ad | None
    other_saves: list[Summary]
    # The keywords that stand accepted at the end.
    accepted: set[str]
    is_last_page: bool


def look_up(store: Store, text: str, limit: int, offset: int = 0) -> list[Summary]:
    """The newest sessions with this code, id or advertiser. With no text, the newest of all."""
    if not text:
        return stored.find_summaries(store, limit, offset)
    letters = re.sub(r"[\W_]", "", text).upper().translate(_LOOK_ALIKES)
    code = f"{letters[:4]}-{letters[4:]}"
    return stored.find_summaries(store, limit, offset, code=code, id=text.lower(), advertiser=text)


def replay(store: Store, session_id: str, page: int = 1) -> Replay:
    session = find_session(store, session_id)
    if session is None:
        raise NotFoundError("There is no such publishing session.")
    (summary,) = stored.find_summaries(store, 1, id=session_id)
    logged = stored.read_session_events(store, session.key)
    events = defaultdict(list)
    for event in logged:
        # An event that names a round which was never shown is kept in sight, under the last.
        events[min(event.iteration, summary.rounds)].append(event)
    tells_what_is_seen = any(event.type == "seen" for event in logged)

    last = page * ROUNDS_A_PAGE
    rounds = stored.read_rounds(store, session.key, last - ROUNDS_A_PAGE + 1, last)
    publication = stored.read_publication(store, session.key)
    return Replay(
        session=summary,
        initial_keywords=stored.read_initial_keywords(store, session.key),
        first_events=[event for event in events[0] if event.type != "seen"],
        scenes=[_scene(store, session, each, events[each.iteration], tells_what_is_seen) for each in rounds],
        publication=publication,
        changed_ad=_changed_since(store, session, publication) if publication and not session.test else None,
        other_saves=stored.find_other_saves(store, summary, publication.ad, _OTHER_SAVES) if publication else [],
        accepted=set(standing("accepted", ((event.type, event.keyword) for event in logged))),
        is_last_page=last >= summary.rounds,
    )


def _scene(store: Store, session: Session, sent: StoredRound, events: list[Event], tells_what_is_seen: bool) -> Scene:
    # Reasons are kept only for a round with an id, as the panel's all are.
    if sent.id and (kept := find_round(store, session, sent.id)):
        answer = msgspec.json.decode(kept[1], type=Answer)
    else:
        answer = Answer([Suggestion(text, 0, "", rank) for rank, text in enumerate(sent.suggestions, 1)])
    request = msgspec.json.decode(sent.request, type=Request) if sent.request else Request([])
    request.keywords = sent.keywords
    about_list = [event for event in events if event.source is None and event.type != "sense"]
    # Acting on a row proves that it was seen, even if the event that says so was lost.
    seen = max((event.rank or 0 for event in about_list if not event.mismatch), default=0)
    return Scene(
        sent,
        request,
        answer,
        seen if tells_what_is_seen else None,
        [event for event in events if event.type != "seen"],
        {event.keyword: event.type for event in about_list if event.type != "seen"},
    )


def _changed_since(store: Store, session: Session, publication: StoredPublication) -> Ad | None:
    ad = {ad.id: ad for ad in read_ads(store, session.advertiser)}.get(publication.ad)
    unchanged = ad and set(ad.keywords) == set(publication.keywords) and publication.title in (None, ad.title)
    return None if unchanged else ad
