"""Documents and their full-text index."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ADD = "INSERT INTO document_index (rowid, terms) VALUES (new.key, new.terms);"
REMOVE = "INSERT INTO document_index (document_index, rowid, terms) VALUES ('delete', old.key, old.terms);"
INDEXES = {
    "sqlite": [
        """CREATE VIRTUAL TABLE document_index USING fts5(
            terms, content=documents, content_rowid=key, tokenize=ascii, detail=none, columnsize=0)""",
        f"CREATE TRIGGER document_added AFTER INSERT ON documents BEGIN {ADD} END",
        f"CREATE TRIGGER document_removed AFTER DELETE ON documents BEGIN {REMOVE} END",
        f"CREATE TRIGGER document_edited AFTER UPDATE ON documents WHEN old.terms != new.terms "
        f"BEGIN {REMOVE} {ADD} END",
    ],
    "postgresql": [
        """CREATE INDEX document_index ON documents
            USING gin (array_to_tsvector(string_to_array(terms, ' '))) WITH (fastupdate = off)"""
    ],
}


def upgrade() -> None:
    texts = "advertiser", "identity", "url", "title", "snippet", "codes", "category", "terms"
    op.create_table(
        "documents",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        sa.UniqueConstraint("advertiser", "identity"),
    )
    op.create_table(
        "document_versions",
        sa.Column("advertiser", sa.Text, primary_key=True),
        sa.Column("version", sa.Text, nullable=False),
    )
    for statement in INDEXES[op.get_bind().dialect.name]:
        op.execute(statement)
