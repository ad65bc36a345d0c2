"""Proposed rewrites with their grades, those written to upload files, and the progress of `rewrite --rare`."""

import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Literal, get_args

import msgspec
import sqlalchemy as sa

from keykin.core.errors import KeykinError, NotFoundError
from keykin.core.store.bulk import upsert_rows
from keykin.core.store.database import TRAFFIC, RowKey, Store, insert
from keykin.rewrite.answers import Rewrite, Rewrites

Grade = Literal["bad", "fair", "good", "excellent", "not_sure"]
GRADES: tuple[str, ...] = get_args(Grade)
# The panel shows at most one of the candidates that it is sent. The log says which, and only that one is reviewed.
Source = Literal["bulk", "panel", "candidate"]

proposals = sa.Table(
    "proposals",
    TRAFFIC,
    sa.Column("key", RowKey, primary_key=True),
    sa.Column("advertiser", sa.Text, nullable=False),
    sa.Column("keyword", sa.Text, nullable=False),
    sa.Column("rewrite", sa.Text, nullable=False),
    sa.Column("score", sa.Double, nullable=False),
    sa.Column("snippet", sa.Text),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("grade", sa.Text),
    sa.UniqueConstraint("keyword", "advertiser", "rewrite"),
    sqlite_autoincrement=True,
)

# `recipe` stands for the method, settings and documents that gave the answer.
bulk_answers = sa.Table(
    "bulk_answers",
    TRAFFIC,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("keyword", sa.Text, primary_key=True),
    sa.Column("recipe", sa.Text, nullable=False),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("time", sa.Double, nullable=False),
)

exported_rewrites = sa.Table(
    "exported_rewrites",
    TRAFFIC,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("ad", sa.Text, primary_key=True),
    sa.Column("rewrite", sa.Text, primary_key=True),
    sa.Column("time", sa.Double, nullable=False),
)


class Proposal(msgspec.Struct):
    """A rewrite of a keyword, however many advertisers it was proposed to. The details are those of the first."""

    id: int
    advertiser: str
    keyword: str
    rewrite: str
    score: float
    snippet: str | None
    source: Source
    grade: Grade | None
    advertisers: int


# The log's own tables.
_events = sa.table("events", *map(sa.column, ("session", "type", "keyword", "original")))
_sessions = sa.table("sessions", sa.column("key"), sa.column("advertiser"))

_WAS_OFFERED = sa.exists().where(
    _events.c.original == proposals.c.keyword,
    _events.c.keyword == proposals.c.rewrite,
    _events.c.type.in_(["offered", "accepted"]),
    _sessions.c.key == _events.c.session,
    _sessions.c.advertiser == proposals.c.advertiser,
)
# Rows from before grades were shared may disagree. Bad is the one that takes effect, so it wins.
_GRADE = sa.func.coalesce(sa.func.max(sa.case((proposals.c.grade == "bad", "bad"))), sa.func.max(proposals.c.grade))
_QUEUE = (
    sa.select(sa.func.min(proposals.c.key).label("first"), _GRADE.label("grade"), sa.func.count().label("advertisers"))
    .where((proposals.c.source != "candidate") | proposals.c.grade.is_not(None) | _WAS_OFFERED)
    .group_by(proposals.c.keyword, proposals.c.rewrite)
    .subquery()
)


def add_proposal(store: Store, advertiser: str, keyword: str, rewrite: Rewrite, source: Source) -> None:
    """Queue a rewrite for review. One that is already there keeps its grade, and costs no write."""
    identity = {"advertiser": advertiser, "keyword": keyword, "rewrite": rewrite.keyword}
    if not _matching(store, identity if source == "candidate" else identity | {"source": source}):
        with store.traffic.write() as connection:
            row = identity | {"score": rewrite.score, "snippet": rewrite.snippet, "source": source}
            statement = insert(connection.dialect, proposals).on_conflict_do_update(
                index_elements=list(identity), set_={"source": source}, where=proposals.c.source == "candidate"
            )
            connection.execute(statement, row)


def bad_rewrites(store: Store, keyword: str) -> set[str]:
    """This keyword's rewrites that were graded Bad, for whichever advertiser."""
    return _matching(store, {"keyword": keyword, "grade": "bad"})


def list_proposals(
    store: Store, *, graded: bool | None = None, search: str = "", also: int = 0, limit: int = 50, offset: int = 0
) -> list[Proposal]:
    """Oldest first. `graded` picks those with a grade or those without, and `also` adds the one with that id."""
    query = sa.select(*proposals.c[:-1], *_QUEUE.c["grade", "advertisers"])
    query = query.join_from(proposals, _QUEUE, _QUEUE.c.first == proposals.c.key)
    if graded is not None:
        query = query.where(
            (_QUEUE.c.grade.is_not(None) if graded else _QUEUE.c.grade.is_(None)) | (_QUEUE.c.first == also)
        )
    if search:
        query = query.where(
            sa.or_(*(text.contains(search, autoescape=True) for text in proposals.c["keyword", "rewrite"]))
        )
    with store.traffic.read() as connection:
        return [
            Proposal(*row) for row in connection.execute(query.order_by(proposals.c.key).limit(limit).offset(offset))
        ]


def grade_proposal(store: Store, proposal_id: int, grade: str | None, was: str | None = None) -> None:
    """Grade the rewrite for all its advertisers, unless its grade is no longer `was`. None takes the grade back."""
    if grade is not None and grade not in GRADES:
        raise KeykinError(f"The grade must be one of {', '.join(GRADES)}.")
    with store.traffic.write(alone=True) as connection:
        found = 0 < proposal_id < 2**63 and connection.execute(proposals.select().filter_by(key=proposal_id)).first()
        if not found:
            raise NotFoundError("There is no such proposal.")
        same = (proposals.c.keyword == found.keyword) & (proposals.c.rewrite == found.rewrite)
        if (now := connection.scalar(sa.select(_GRADE).where(same))) not in (was, grade):
            meanwhile = f"graded it {now.replace('_', ' ').capitalize()}" if now else "took its grade back"
            raise KeykinError(f"Your grade for “{found.rewrite}” was not saved: someone {meanwhile} meanwhile.")
        connection.execute(proposals.update().where(same).values(grade=grade))


def count_grades(store: Store) -> dict[str, int]:
    counts = _counts(store)
    return {grade: counts.get(grade, 0) for grade in GRADES}


def count_ungraded(store: Store) -> int:
    return _counts(store).get(None, 0)


def read_bulk_answers(store: Store, advertiser: str, recipe: str, since: float) -> dict[str, Rewrites]:
    query = sa.select(bulk_answers.c.keyword, bulk_answers.c.answer).where(
        bulk_answers.c.advertiser == advertiser, bulk_answers.c.recipe == recipe, bulk_answers.c.time >= since
    )
    with store.traffic.read() as connection:
        return {keyword: msgspec.json.decode(answer, type=Rewrites) for keyword, answer in connection.execute(query)}


def save_bulk_answer(store: Store, advertiser: str, recipe: str, keyword: str, answer: Rewrites) -> None:
    fresh = {"recipe": recipe, "answer": msgspec.json.encode(answer).decode(), "time": time.time()}
    with store.traffic.write() as connection:
        statement = insert(connection.dialect, bulk_answers).values(advertiser=advertiser, keyword=keyword, **fresh)
        connection.execute(statement.on_conflict_do_update(index_elements=["advertiser", "keyword"], set_=fresh))


def _counts(store: Store) -> dict[str | None, int]:
    query = sa.select(_QUEUE.c.grade, sa.func.count()).group_by(_QUEUE.c.grade)
    with store.traffic.read() as connection:
        return dict(iter(connection.execute(query)))


def _matching(store: Store, values: dict[str, str]) -> set[str]:
    sql = _matching_sql(store.traffic.engine.dialect, tuple(values))
    return {rewrite for (rewrite,) in store.traffic.direct.run(sql, values)}


@cache
def _matching_sql(dialect: sa.Dialect, columns: tuple[str, ...]) -> str:
    query = sa.select(proposals.c.rewrite).where(*(proposals.c[name] == sa.bindparam(name) for name in columns))
    return str(query.compile(dialect=dialect))


def save_exported(store: Store, advertiser: str, additions: Iterable[tuple[str, str]]) -> None:
    """Each addition is an ad's id and a rewrite that the ad does not have yet."""
    now = time.time()
    with store.traffic.write() as connection:
        upsert_rows(connection, exported_rewrites, ((advertiser, ad, rewrite, now) for ad, rewrite in additions))


def read_exported(store: Store) -> dict[tuple[str, str], list[str]]:
    """The rewrites for each advertiser and ad."""
    by_ad = defaultdict(list)
    with store.traffic.read() as connection:
        for advertiser, ad, rewrite, _ in connection.execute(exported_rewrites.select()):
            by_ad[advertiser, ad].append(rewrite)
    return dict(by_ad)
