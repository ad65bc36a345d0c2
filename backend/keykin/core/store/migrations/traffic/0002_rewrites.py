"""Proposed rewrites, and the answers of bulk rewriting."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "proposals",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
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
    op.create_table(
        "bulk_answers",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("keyword", sa.Text, primary_key=True),
        sa.Column("recipe", sa.Text, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
    )
