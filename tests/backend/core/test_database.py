import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from keykin.core.store.database import CATALOGUE, TRAFFIC
from keykin.ops import store as whole


def test_migrations_create_exactly_the_declared_tables(any_backend):
    assert whole.is_empty(any_backend.store)
    for database, tables in (any_backend.store.catalogue, CATALOGUE), (any_backend.store.traffic, TRAFFIC):
        with database.read() as connection:
            differences = compare_metadata(MigrationContext.configure(connection), tables)
        # PostgreSQL holds both parts, and the full-text index is made of the database's own objects.
        others = {*CATALOGUE.tables, *TRAFFIC.tables, "catalogue_version", "traffic_version"} - set(tables.tables)
        assert [found for found in differences if table_of(found) not in others | {"document_index"}] == []


def table_of(difference):
    item = difference[1] if isinstance(difference, tuple) else None
    if "document_index" in (getattr(item, "name", None) or ""):
        return "document_index"
    return getattr(getattr(item, "table", item), "name", None)


def test_a_database_from_a_newer_release_is_refused(any_backend, keykin):
    with any_backend.store.catalogue.write() as connection:
        connection.exec_driver_sql("UPDATE catalogue_version SET version_num = '9999'")
    keykin.env["KEYKIN_DATABASE_URL"] = any_backend.settings.database_url or ""
    assert "newer release" in keykin.refusal("export", "ads")


def test_several_first_uses_at_once_all_succeed(keykin):
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(keykin.token, "abcd"))) == 4


def test_the_home_is_private_even_if_it_existed(keykin):
    keykin.home.mkdir(mode=0o755)
    keykin.run("block", "add", "casino")
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [keykin.home, *keykin.home.iterdir()]} == {0}


def test_a_folder_that_everyone_uses_is_refused_as_the_home(keykin):
    keykin.home.mkdir()
    keykin.home.chmod(0o1777)
    assert "folder of its own" in keykin.refusal("export", "ads")
    assert stat.S_IMODE(keykin.home.stat().st_mode) == 0o1777


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("KEYKIN_DATABASE_URL", "mysql://db.example/keykin", "must start with postgresql://"),
        ("KEYKIN_DATABASE_URL", "postgresql://keykin:hunter2@/keykin?host={folder}", "database cannot be used"),
        ("KEYKIN_MIN_ADVERTISERS", "0", "KEYKIN_MIN_ADVERTISERS is not valid"),
        ("KEYKIN_REDIS_URL", "localhost", "KEYKIN_REDIS_URL is not valid"),
    ],
)
def test_a_bad_setting_is_named(keykin, name, value, message):
    keykin.env[name] = value.format(folder=keykin.folder)
    said = keykin.refusal("export", "ads")
    assert message in said
    assert "hunter2" not in said
