"""What each session's events come to, and indexes, so that a request costs the same however long the log is."""

from itertools import groupby

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    tallies = op.create_table(
        "tallies",
        sa.Column("session", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("events", sa.Integer, nullable=False),
        sa.Column("dismissed", sa.Text, nullable=False),
        sa.Column("accepted", sa.Text, nullable=False),
    )
    has_id = sa.text("id IS NOT NULL")
    op.create_index(
        "ix_rounds_id", "rounds", ["session", "id"], unique=True, sqlite_where=has_id, postgresql_where=has_id
    )
    op.create_index("ix_publications_ad", "publications", ["ad"])

    connection, rows = op.get_bind(), []
    in_order = sa.text("SELECT session, type, keyword FROM events ORDER BY session, key")
    for session, group in groupby(connection.execute(in_order.execution_options(yield_per=5000)), lambda row: row[0]):
        events = list(group)
        last = {keyword: kind for _, kind, keyword in events if kind not in ("offered", "seen", "sense")}
        standing = {kind: [keyword for keyword in last if last[keyword] == kind] for kind in ("dismissed", "accepted")}
        columns = {kind: "\n".join(keywords[-2000:]) for kind, keywords in standing.items()}
        rows.append({"session": session, "events": len(events), **columns})
    if rows:
        connection.execute(tallies.insert(), rows)
