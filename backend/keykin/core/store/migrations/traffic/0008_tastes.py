"""The taste that each model ranked with."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "tastes",
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("built", sa.Double, nullable=False),
        sa.Column("weights", sa.JSON, nullable=False),
    )
