"""Look-ups of outside ideas, and which of them a round went without."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "lookups",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("due", sa.Double, nullable=False, index=True),
        sa.Column("outcome", sa.LargeBinary),
    )
    op.add_column("rounds", sa.Column("awaited", sa.Text))
