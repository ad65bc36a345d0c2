"""The erasures that a restore must repeat."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "erasures", sa.Column("salt", sa.Text, primary_key=True), sa.Column("digest", sa.Text, nullable=False)
    )
