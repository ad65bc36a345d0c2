"""The workspace's passes, basket and jobs, an admin's choices, and an index of the events about rewrites."""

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
    op.create_table(
        "basket",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("ad", sa.Text, nullable=False),
        sa.Column("change", sa.Text, nullable=False),
        sa.Column("saved", sa.Boolean, nullable=False),
        sa.Column("added", sa.Double, nullable=False),
        sa.Column("batch", sa.BigInteger),
    )
    op.create_table(
        "jobs",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("step", sa.Text, nullable=False),
        sa.Column("done", sa.Double, nullable=False),
        sa.Column("touched", sa.Double, nullable=False),
        sa.Column("result", sa.Text),
    )
    op.create_table(
        "upload_parts",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("upload", sa.Text, primary_key=True),
        sa.Column("file", sa.Integer, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
    )
