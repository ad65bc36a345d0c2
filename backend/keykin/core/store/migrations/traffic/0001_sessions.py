"""Tokens, experiments, the block list, and the log of publishing sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

RowKey = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("key", RowKey, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("advertiser", sa.Text, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("expires", sa.Double),
        sa.Column("revoked", sa.Double),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "experiments",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("salt", sa.Text, nullable=False),
        sa.Column("weights", sa.JSON, nullable=False),
        sa.Column("by_advertiser", sa.Boolean, nullable=False),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("stopped", sa.Double),
        sa.Column("simulated", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    op.create_table("blocked", sa.Column("phrase", sa.Text, primary_key=True))
    op.create_table(
        "sessions",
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
    op.create_table(
        "rounds",
        sa.Column("session", sa.BigInteger, primary_key=True),
        sa.Column("iteration", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text),
        sa.Column("trigger", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("shown", sa.Integer, nullable=False),
        sa.Column("keywords", sa.Text, nullable=False),
        sa.Column("suggestions", sa.Text, nullable=False),
        sa.Column("answer", sa.LargeBinary),
    )
    op.create_table(
        "events",
        sa.Column("key", RowKey, primary_key=True),
        sa.Column("session", sa.BigInteger, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("keyword", sa.Text, nullable=False),
        sa.Column("iteration", sa.Integer, nullable=False),
        sa.Column("rank", sa.Integer),
        sa.Column("source", sa.Text),
        sa.Column("original", sa.Text),
        sa.Column("mismatch", sa.Boolean, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.UniqueConstraint("session", "id"),
    )
    op.create_table(
        "publications",
        sa.Column("session", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("ad", sa.Text, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("description", sa.Text),
        sa.Column("url", sa.Text),
        sa.Column("keywords", sa.Text, nullable=False),
        sa.Column("negatives", sa.Text),
        sa.Column("confirmed", sa.Boolean, nullable=False),
        sa.Column("partial", sa.Boolean, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("merged", sa.Boolean, nullable=False, index=True),
    )
