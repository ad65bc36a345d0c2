"""Imported documents and their full-text index.

The index is the database's own (FTS5 kept by triggers on SQLite, GIN on PostgreSQL), so it follows every insert
and delete in the same transaction. Both index the `terms` column, so both find the same documents.
"""

import hashlib
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

import sqlalchemy as sa

from keykin.core.records import PUBLIC, Document
from keykin.core.store.bulk import batches, upsert_rows
from keykin.core.store.database import CATALOGUE, RowKey, Store, insert
from keykin.text.words import WORD, compact, fold, singular

documents = sa.Table(
    "documents",
    CATALOGUE,
    sa.Column("key", RowKey, primary_key=True),
    sa.Column("advertiser", sa.Text, nullable=False),
    sa.Column("identity", sa.Text, nullable=False),
    *(sa.Column(name, sa.Text, nullable=False) for name in (*Document.__struct_fields__, "terms")),
    sa.UniqueConstraint("advertiser", "identity"),
)

# A new random version for each change to an owner's documents, which retires the rewrites cached from them.
document_versions = sa.Table(
    "document_versions",
    CATALOGUE,
    sa.Column("advertiser", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
)

# A shop's export names no site. Its product is the same one whatever variants, and so codes, it has.
SHOPIFY_PAGE, WOOCOMMERCE_PAGE = "/products/", "/?p="

LONGEST_TERM = 80
_JOINED = re.compile(r"(?<![^\W_])[^\W_]++(?:[-‐‑–./_#][^\W_]++)+")
_SPACED_CODE = re.compile(r"\b([^\W\d_]{2,5}) (\d[^\W_]{2,})")
_MOST_PIECES = 6
# SQLite's time to look up named parameters grows with the square of their number.
_ROWS_A_STATEMENT = {"insertmanyvalues_page_size": 50}
_FIELDS = ", ".join(Document.__struct_fields__)
_MATCHES = {
    "sqlite": "SELECT rowid AS key FROM document_index WHERE document_index MATCH :query",
    "postgresql": "SELECT key FROM documents "
    "WHERE array_to_tsvector(string_to_array(terms, ' ')) @@ CAST(:query AS tsquery)",
}
# Feeds come sorted by kind of product, so when there are too many matches a scattered sample is taken.
_SEARCH = f"""
    SELECT {_FIELDS} FROM ({{matches}} ORDER BY {{key}} * 40503 % 65537, 1 LIMIT :limit) AS found
    JOIN documents USING (key) WHERE advertiser IN ('', :advertiser) ORDER BY key"""


def save_documents(connection: sa.Connection, new: Iterable[Document], advertiser: str | None) -> int:
    """Add documents for an advertiser, or with None for everyone, and count the distinct ones."""
    return save_owned_documents(connection, ((advertiser, document) for document in new))


def save_owned_documents(connection: sa.Connection, new: Iterable[tuple[str | None, Document]]) -> int:
    """Each replaces its owner's document with the same URL and codes from an earlier import."""
    upsert = insert(connection.dialect, documents)
    upsert = upsert.on_conflict_do_update(
        index_elements=["advertiser", "identity"],
        set_={name: upsert.excluded[name] for name in (*Document.__struct_fields__, "terms")},
    )
    saved: Counter[str] = Counter()
    for batch in batches(_rows(new)):
        # RETURNING makes SQLAlchemy send many rows a statement, and FTS5 flushes once a statement.
        connection.execute(upsert.returning(documents.c.key), batch, execution_options=_ROWS_A_STATEMENT)
        saved.update(row["advertiser"] for row in batch)
    upsert_rows(connection, document_versions, ((owner, secrets.token_hex(8)) for owner in saved))
    return saved.total()


def find_documents(
    store: Store, advertiser: str, terms: Sequence[str], limit: int, *, prefix: bool = False
) -> list[Document]:
    """The advertiser's own and public documents that hold every term, oldest first."""
    dialect = store.catalogue.engine.dialect
    quote, both, either, star = ('"', " AND ", " OR ", "*") if dialect.name == "sqlite" else ("'", " & ", " | ", ":*")
    if not all(term.isalnum() for term in terms):
        raise ValueError("An index term has letters and digits only.")
    owners = either.join(quote + _owner_term(owner) + quote for owner in (PUBLIC, advertiser))
    query = f"({owners}){both}" + both.join(quote + term + quote for term in terms) + star * prefix
    rows = store.catalogue.direct.run(_search_sql(dialect), {"query": query, "advertiser": advertiser, "limit": limit})
    return [Document(*row) for row in rows]


def read_documents(store: Store, advertiser: str | None = None) -> Iterator[tuple[str, Document]]:
    """Each with its owner, in order of arrival."""
    query = sa.select(*documents.c[("advertiser", *Document.__struct_fields__)]).order_by(documents.c.key)
    query = query.filter_by(advertiser=advertiser) if advertiser else query
    with store.catalogue.read() as connection:
        for owner, *fields in connection.execute(query.execution_options(yield_per=2000)):
            yield owner, Document(*fields)


def visible_version(store: Store, advertiser: str) -> str:
    """Changes whenever the documents that the advertiser may see do. Empty if there are none."""
    sql = _version_sql(store.catalogue.engine.dialect)
    rows = store.catalogue.direct.run(sql, {"own": advertiser, "public": PUBLIC})
    return " ".join(sorted(version for (version,) in rows))


def has_documents(store: Store) -> bool:
    with store.catalogue.read() as connection:
        return connection.scalar(sa.select(document_versions.c.version).limit(1)) is not None


def scrub_index(store: Store) -> None:
    """Leave no word of a deleted document in the index. FTS5 only marks them, until its parts are merged into one."""

    def merge(connection: sa.Connection, pages: int, _done: int) -> int:
        changes = sa.select(sa.func.total_changes())
        before: int = connection.execute(changes).scalar_one()
        connection.exec_driver_sql(f"INSERT INTO document_index (document_index, rank) VALUES ('merge', {-pages})")
        # The command itself counts as one change.
        return int(connection.execute(changes).scalar_one() - before > 1)

    if store.catalogue.file:
        store.catalogue.in_steps(merge)


def index_terms(document: Document) -> set[str]:
    """What finds a document: its words, and its part numbers with their hyphens and spaces closed up."""
    text = fold(f"{document.title} | {document.snippet} | {document.codes}")
    terms = {singular(compact(word)) for word in set(WORD.findall(text))}
    for joined in _JOINED.findall(text):
        pieces = list(map(compact, WORD.findall(joined)[:_MOST_PIECES]))
        for start in range(len(pieces) - 1):
            terms.update(singular("".join(pieces[start:end])) for end in range(start + 2, len(pieces) + 1))
    terms.update(letters + digits for letters, digits in _SPACED_CODE.findall(text))
    return {term for term in terms if len(term) <= LONGEST_TERM}


def _rows(new: Iterable[tuple[str | None, Document]]) -> Iterator[dict[str, str]]:
    seen: set[tuple[str, str]] = set()
    repeats: Counter[tuple[str, str]] = Counter()
    for advertiser, document in new:
        owner = advertiser or PUBLIC
        row = {name: getattr(document, name).replace("\0", " ") for name in Document.__struct_fields__}
        content = _digest("\0".join(row.values()))
        if (owner, content) in seen:
            continue
        seen.add((owner, content))
        # Different products on one page share a URL, so they are numbered.
        codes = "" if document.url.startswith((SHOPIFY_PAGE, WOOCOMMERCE_PAGE)) else document.codes
        address = _digest(f"{document.url}\0{codes}") if document.url or codes else content
        repeats[owner, address] += 1
        terms = terms_column(owner, document)
        yield row | {"advertiser": owner, "identity": f"{address}-{repeats[owner, address]}", "terms": terms}


def terms_column(owner: str, document: Document) -> str:
    return " ".join([_owner_term(owner), *sorted(index_terms(document))])


@lru_cache(1024)
def _owner_term(owner: str) -> str:
    """Lets the index skip other owners' documents. No word starts with §."""
    return "§" + _digest(owner)[:8]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


@cache
def _version_sql(dialect: sa.Dialect) -> str:
    owner = document_versions.c.advertiser
    visible = (owner == sa.bindparam("own")) | (owner == sa.bindparam("public"))
    return str(sa.select(document_versions.c.version).where(visible).compile(dialect=dialect))


@cache
def _search_sql(dialect: sa.Dialect) -> str:
    key = "rowid" if dialect.name == "sqlite" else "key"
    return str(sa.text(_SEARCH.format(matches=_MATCHES[dialect.name], key=key)).compile(dialect=dialect))
