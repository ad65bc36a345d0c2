"""Find a publishing session, and tell it again round by round."""

import re
from collections import defaultdict
from typing import NamedTuple

import msgspec

from keykin.core.errors import NotFoundError
from keykin.core.store.database import Store
from keykin.sessions.store import replay as stored
from keykin.sessions.store.log import Event, find_round, find_session
from keykin.sessions.store.replay import StoredPublication, StoredRound, Summary
from keykin.suggest.types import Answer, Suggestion

ROUNDS_A_PAGE = 20

# Codes have none of these digits, so whoever read one out meant the letter.
_LOOK_ALIKES = str.maketrans("018", "OIB")


class Scene(NamedTuple):
    """A round, and what the advertiser did while it stood on screen."""

    round: StoredRound
    answer: Answer
    events: list[Event]
    # The type of each keyword's last event in this round.
    last_events: dict[str, str]


class Replay(NamedTuple):
    session: Summary
    initial_keywords: list[str]
    first_events: list[Event]
    scenes: list[Scene]
    publication: StoredPublication | None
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
    events = defaultdict(list)
    for event in stored.read_session_events(store, session.key):
        # An event that names a round which was never shown is kept in sight, under the last.
        events[min(event.iteration, summary.rounds)].append(event)

    scenes, last = [], page * ROUNDS_A_PAGE
    for shown in stored.read_rounds(store, session.key, last - ROUNDS_A_PAGE + 1, last):
        # Reasons are kept only for a round with an id, as the panel's all are.
        if shown.id and (kept := find_round(store, session, shown.id)):
            answer = msgspec.json.decode(kept[1], type=Answer)
        else:
            answer = Answer([Suggestion(text, 0, "", rank) for rank, text in enumerate(shown.suggestions, 1)])
        then = events[shown.iteration]
        scenes.append(Scene(shown, answer, then, {event.keyword: event.type for event in then}))
    return Replay(
        session=summary,
        initial_keywords=stored.read_initial_keywords(store, session.key),
        first_events=events[0],
        scenes=scenes,
        publication=stored.read_publication(store, session.key),
        accepted=set(session.accepted),
        is_last_page=last >= summary.rounds,
    )
