"""Each round's request, model and sources, and the match types of a publish."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in "request", "model", "sources":
        op.add_column("rounds", sa.Column(name, sa.Text))
    op.add_column("publications", sa.Column("match_types", sa.Text, nullable=False, server_default=""))
