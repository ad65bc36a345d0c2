"""Campaigns, queries and performance data."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "places",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("ad", sa.Text, primary_key=True),
        sa.Column("campaign", sa.Text, nullable=False),
        sa.Column("ad_group", sa.Text, nullable=False),
        sa.Column("platform_id", sa.Text, nullable=False),
    )
    op.create_table(
        "campaigns",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("negatives", sa.Text, nullable=False),
    )
    op.create_table(
        "queries",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("text", sa.Text, primary_key=True),
        sa.Column("searches", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "performance",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("ad", sa.Text, primary_key=True),
        sa.Column("keyword", sa.Text, primary_key=True),
        sa.Column("first_day", sa.Date, primary_key=True),
        sa.Column("last_day", sa.Date, nullable=False),
        sa.Column("impressions", sa.BigInteger, nullable=False),
        sa.Column("clicks", sa.BigInteger, nullable=False),
        sa.Column("cost", sa.Double),
        sa.Column("period_from", sa.Date, nullable=False),
        sa.Column("period_to", sa.Date, nullable=False),
        sqlite_with_rowid=False,
    )
