"""Statuses, match types, negative lists, conversions, search terms and estimates."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

TEXTS = {
    "ads": {"status": "enabled", "match_types": "", "statuses": ""},
    "campaigns": {"lists": "", "platform": "", "type": "", "status": "enabled"},
}


def upgrade() -> None:
    op.rename_table("places", "ad_groups")
    for table, defaults in TEXTS.items():
        for name, default in defaults.items():
            op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=default))
    op.add_column("performance", sa.Column("conversions", sa.Double))
    op.add_column("performance", sa.Column("value", sa.Double))
    op.add_column("performance", sa.Column("currency", sa.Text, nullable=False, server_default=""))
    op.create_table(
        "negative_lists",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("advertiser", "name")),
        sa.Column("negatives", sa.Text, nullable=False),
    )
    op.create_table(
        "search_terms",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("advertiser", "ad", "text")),
        sa.Column("first_day", sa.Date, primary_key=True),
        sa.Column("last_day", sa.Date, nullable=False),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("impressions", "clicks")),
        *(sa.Column(name, sa.Double) for name in ("cost", "conversions", "value")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("currency", "state")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "estimates",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("advertiser", "text")),
        *(sa.Column(name, sa.Date, nullable=False) for name in ("first_day", "last_day")),
        sa.Column("volume", sa.BigInteger),
        *(sa.Column(name, sa.Double) for name in ("low_bid", "high_bid")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("currency", "competition")),
        sqlite_with_rowid=False,
    )
