"""What a released Keykin stored opens whole. Each file in `released/` is a backup that the commit of its name wrote."""

import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from keykin.access.grants import blocked_phrases, valid_token
from keykin.ads.store.ads import read_ads, stored_ad_groups
from keykin.ads.store.documents import find_documents
from keykin.ads.store.performance import read_totals
from keykin.ads.store.queries import read_queries
from keykin.core.backend import Backend
from keykin.core.settings import Settings
from keykin.core.store.database import upgrade
from keykin.ops.backups import restore
from keykin.rewrite.store import list_proposals
from keykin.sessions.learning import build
from keykin.sessions.store.log import find_round, find_session, read_events
from keykin.text.words import singular

BACKUP = Path(__file__).with_name("released") / "e1e1ac1.zip"
REVISIONS = {"catalogue": "0003", "traffic": "0004"}
SESSION = "00000000-0000-4000-8000-000000000001"


def assert_whole(backend):
    store = backend.store
    assert [(ad.id, ad.advertiser, ad.keywords, ad.negatives, ad.status) for ad in read_ads(store)] == [
        ("Shop / Hoodies", "acme", ["red hoodies", "zip hoodies"], ["used", "free"], "enabled"),
        ("published", "acme", ["blue hoodies"], ["cheap"], "enabled"),
    ]
    with store.catalogue.read() as connection:
        assert stored_ad_groups(connection, "acme")["Shop / Hoodies"].campaign == "Shop"
    assert [row[2:7] for row in read_totals(store)] == [("red hoodies", 100, 7, 3.5, None)]
    assert read_queries(store) == [("warm hoodies", 12, "acme")]
    assert [found.title for found in find_documents(store, "acme", [singular("movie")], 5)] == ["Fleece hoodies"]
    assert [(event.id, event.type, event.keyword) for event in read_events(store)] == [
        (SESSION, "typed", "blue hoodies")
    ]
    assert find_round(store, find_session(store, SESSION), "r1")[0] == 1
    assert valid_token(backend, "kk_released").advertiser == "acme"
    assert [(found.rewrite, found.grade) for found in list_proposals(store)] == [("fleece hoodie", "good")]
    assert blocked_phrases(backend) == {"casino"}
    assert build(backend, methods=["synonyms"]).ads == 2


def test_a_released_backup_restores(any_backend):
    restore(any_backend, BACKUP)
    assert_whole(any_backend)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_released_home_opens(database, tmp_path, request):
    with zipfile.ZipFile(BACKUP) as archive:
        archive.extractall(tmp_path / "home")
    url = request.getfixturevalue("postgres_url") if database == "postgresql" else None
    for part, revision in REVISIONS.items() if url else ():
        copy_as_released(tmp_path / "home" / f"{part}.db", url, part, revision)
    with closing(Backend(Settings(home=tmp_path / "home", database_url=url))) as backend:
        assert_whole(backend)


def copy_as_released(file, url, part, revision):
    old = sa.create_engine(f"sqlite:///{file}", poolclass=sa.NullPool)
    new = sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg"), poolclass=sa.NullPool)
    with old.connect() as source, new.begin() as target:
        upgrade(target, part, revision)
        tables = sa.MetaData()
        tables.reflect(source, only=lambda name, _: not name.startswith(("document_index", f"{part}_version")))
        for table in tables.sorted_tables:
            if rows := source.execute(table.select()).mappings().all():
                target.execute(table.insert(), rows)
        for name in tables.tables.keys() & {"ads"}:
            target.exec_driver_sql(f"SELECT setval(pg_get_serial_sequence('{name}', 'key'), 100)")
