"""Mark the experiments whose traffic is made up."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("experiments", sa.Column("simulated", sa.Boolean, nullable=False, server_default=sa.false()))
