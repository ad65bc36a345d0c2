"""Publishing sessions."""

import base64
import hashlib
import time
from typing import NamedTuple

import sqlalchemy as sa

from keykin.store.database import TRAFFIC, RowKey, Store, insert, packed

sessions = sa.Table(
    "sessions",
    TRAFFIC,
    sa.Column("key", RowKey, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("code", sa.Text, nullable=False, index=True),
    sa.Column("advertiser", sa.Text, nullable=False),
    sa.Column("method", sa.Text, nullable=False),
    sa.Column("experiment", sa.Text),
    sa.Column("test", sa.Boolean, nullable=False),
    sa.Column("opened", sa.Double, nullable=False),
    sa.Column("initial_keywords", sa.Text, nullable=False),
    sqlite_autoincrement=True,
)


class Session(NamedTuple):
    key: int
    advertiser: str
    method: str
    test: bool
    dismissed: list[str]
    accepted: list[str]


def short_code(session_id: str) -> str:
    """Eight characters that an advertiser can read out to support."""
    code = base64.b32encode(hashlib.sha256(session_id.encode()).digest()[:5]).decode()
    return f"{code[:4]}-{code[4:]}"


def add_session(
    store: Store, session_id: str, advertiser: str, method: str, experiment: str | None, keywords: list[str], test: bool
) -> None:
    """Does nothing if the session exists, so its first method stands."""
    row = {
        "id": session_id,
        "code": short_code(session_id),
        "advertiser": advertiser,
        "method": method,
        "experiment": experiment,
        "test": test,
        "opened": time.time(),
        "initial_keywords": packed(keywords),
    }
    with store.traffic.write() as connection:
        connection.execute(insert(connection.dialect, sessions).on_conflict_do_nothing(), row)
