"""Remember which negatives were stored without a match type, so that a later import can give them one."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "unmarked_negatives",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("advertiser", "level", "name")),
        sa.Column("negatives", sa.Text, nullable=False),
    )
    for level, name, table in ("ad", "id", "ads"), ("campaign", "name", "campaigns"):
        rows = f"SELECT advertiser, '{level}', {name}, negatives FROM {table} WHERE negatives <> ''"
        op.execute(f"INSERT INTO unmarked_negatives {rows}")
