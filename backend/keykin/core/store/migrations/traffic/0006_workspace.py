"""The workspace's passes, basket and uploads, an admin's choices, and an index of the events about rewrites."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    about_rewrite = sa.text("original IS NOT NULL")
    op.create_index(
        "events_of_rewrites", "events", ["original"], sqlite_where=about_rewrite, postgresql_where=about_rewrite
    )
    op.create_table(
        "passes",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("login", sa.Text, nullable=False),
        sa.Column("advertiser", sa.Text, nullable=False),
    )
    op.create_table(
        "choices", sa.Column("name", sa.Text, primary_key=True), sa.Column("chosen", sa.Boolean, nullable=False)
    )
