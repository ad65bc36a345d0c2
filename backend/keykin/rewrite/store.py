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
Source = Literal["bulk", "panel"]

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
    id: int
    advertiser: str
    keyword: str
    rewrite: str
    score: float
    snippet: str | None
    source: Source
    grade: Grade | None


def add_proposal(store: Store, advertiser: str, keyword: str, rewrite: Rewrite, source: Source) -> None:
    """Queue a rewrite for review. One that is already there keeps its grade, and costs no write."""
    identity = {"advertiser": advertiser, "keyword": keyword, "rewrite": rewrite.keyword}
    if not _matching(store, identity):
        with store.traffic.write() as connection:
            row = identity | {"score": rewrite.score, "snippet": rewrite.snippet, "source": source}
            connection.execute(insert(connection.dialect, proposals).on_conflict_do_nothing(), row)


def bad_rewrites(store: Store, keyword: str) -> set[str]:
    """This keyword's rewrites that were graded Bad, for whichever advertiser."""
    return _matching(store, {"keyword": keyword, "grade": "bad"})


def list_proposals(store: Store, *, graded: bool | None = None, limit: int = 50, offset: int = 0) -> list[Proposal]:
    """Oldest first. `graded` picks those with a grade or those without."""
    query = sa.select(proposals).order_by(proposals.c.key).limit(limit).offset(offset)
    if graded is not None:
        query = query.where(proposals.c.grade.is_not(None) if graded else proposals.c.grade.is_(None))
    with store.traffic.read() as connection:
        return [Proposal(*row) for row in connection.execute(query)]


def grade_proposal(store: Store, proposal_id: int, grade: str | None) -> None:
    """None takes the grade back."""
    if grade is not None and grade not in GRADES:
        raise KeykinError(f"The grade must be one of {', '.join(GRADES)}.")
    with store.traffic.write() as connection:
        update = proposals.update().where(proposals.c.key == proposal_id).values(grade=grade)
        if not 0 < proposal_id < 2**63 or not connection.execute(update).rowcount:
            raise NotFoundError("There is no such proposal.")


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
    query = sa.select(proposals.c.grade, sa.func.count()).group_by(proposals.c.grade)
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
