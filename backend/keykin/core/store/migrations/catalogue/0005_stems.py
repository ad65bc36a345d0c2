"""Index the documents again, as the stemmer has changed."""

import sqlalchemy as sa
from alembic import op

from keykin.ads.store.documents import terms_column
from keykin.core.records import Document

revision = "0005"
down_revision = "0004"

NEXT = "SELECT key, advertiser, url, title, snippet, codes FROM documents WHERE key > :key ORDER BY key LIMIT 2000"


def upgrade() -> None:
    connection, last = op.get_bind(), -1
    while rows := connection.execute(sa.text(NEXT), {"key": last}).all():
        terms = [{"key": key, "terms": terms_column(owner, Document(*texts))} for key, owner, *texts in rows]
        connection.execute(sa.text("UPDATE documents SET terms = :terms WHERE key = :key"), terms)
        last = rows[-1].key
