"""The rewrites that were written to files for an ad platform."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "exported_rewrites",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("ad", sa.Text, primary_key=True),
        sa.Column("rewrite", sa.Text, primary_key=True),
        sa.Column("time", sa.Double, nullable=False),
    )
