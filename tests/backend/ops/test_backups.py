import sqlite3
import zipfile
from contextlib import closing
from datetime import date

import pytest
import sqlalchemy as sa

from keykin.access.grants import SHARING, create_token, invite_first_admin, sign_in, sign_out, signed_in
from keykin.access.store import find_token, read_choice, revoke_token, save_choice, use_invitation
from keykin.ads.store.ads import changing, read_ads
from keykin.ads.store.documents import find_documents, save_documents
from keykin.ads.store.queries import save_queries
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import Document
from keykin.core.settings import Settings
from keykin.core.store.database import CATALOGUE, TRAFFIC
from keykin.ops.backups import back_up, restore
from keykin.ops.store import erase_advertiser
from keykin.sessions.learning import build
from keykin.suggest.model import model_folder
from keykin.suggest.suggester import current_suggester
from support.markets import SECRET, build_market, store_ads
from support.postgres import new_database
from support.product import Session


@pytest.fixture
def backend(any_backend):
    build_market(any_backend, methods=["synonyms"])
    with changing(any_backend.store) as connection:
        save_documents(connection, [Document("https://shop.example/1", f"zq77 {SECRET}")], "shoes-0")
        save_queries(connection, [(SECRET, 9)], "shoes-0")
    return any_backend


@pytest.fixture
def token(backend, client):
    secret = create_token(backend.store, "advertiser", "shoes-0")
    session = Session(client, secret)
    session.round(SECRET, id="first")
    session.log("typed", SECRET)
    session.publish(SECRET, "trainers", id="published")
    return secret


def all_rows(store):
    rows = {}
    for database, tables in (store.catalogue, CATALOGUE), (store.traffic, TRAFFIC):
        with database.read() as connection:
            for table in tables.sorted_tables:
                rows[table.name] = connection.execute(table.select().order_by(*table.primary_key)).all()
    return rows


def test_restore_puts_back_every_row_and_the_model(backend, client, token, tmp_path):
    before, version = all_rows(backend.store), model_folder(backend).current_version()
    back_up(backend, tmp_path / "backup.zip")
    Session(client, token).log("typed", "later")
    build_market(backend, [{"id": "later", "advertiser": "other", "keywords": ["kayak"]}], ["synonyms"])

    restore(backend, tmp_path / "backup.zip")
    assert all_rows(backend.store) == before
    assert current_suggester(backend).info.version == version
    assert len(find_documents(backend.store, "shoes-0", ["zq77"], 5)) == 1
    assert Session(client, token).round("trainers")["iteration"] == 1


def test_a_backup_moves_a_home_to_postgresql(backend, token, tmp_path, postgres_server):
    back_up(backend, tmp_path / "backup.zip")
    with closing(Backend(Settings(home=tmp_path / "new", database_url=new_database(postgres_server)))) as moved:
        restore(moved, tmp_path / "backup.zip")
        assert all_rows(moved.store) == all_rows(backend.store)
        store_ads(moved, [{"id": "new", "advertiser": "newcomer", "keywords": ["kayak"]}])
        assert [ad.id for ad in read_ads(moved.store)][-2:] == ["published", "new"]


def test_restore_revives_no_revoked_or_erased_token(backend, token, tmp_path):
    revoked = create_token(backend.store, "admin", None)
    back_up(backend, tmp_path / "backup.zip")
    revoke_token(backend.store, find_token(backend.store, revoked).key)
    erase_advertiser(backend.store, "shoes-0")
    restore(backend, tmp_path / "backup.zip")
    assert [find_token(backend.store, secret).is_valid for secret in (revoked, token)] == [False, False]


def test_a_revocation_outlives_a_backup_that_never_knew_the_token(any_backend, tmp_path):
    store, first, second, foreign = any_backend.store, *(tmp_path / f"{name}.zip" for name in "abc")
    with closing(Backend(Settings(home=tmp_path / "other"))) as other:
        same_number = create_token(other.store, "admin", None)
        back_up(other, foreign)
    back_up(any_backend, first)
    secret = create_token(store, "admin", None)
    back_up(any_backend, second)
    revoke_token(store, find_token(store, secret).key)
    for file in first, second, foreign, second, foreign:
        restore(any_backend, file)
        assert not find_token(store, secret).is_valid
    assert find_token(store, same_number).is_valid


def test_restore_revives_no_login_invitation_or_sharing(any_backend, tmp_path):
    store = any_backend.store
    invitation = invite_first_admin(store)
    login = sign_in(store, find_token(store, create_token(store, "admin", None)))
    save_choice(store, SHARING, True)
    back_up(any_backend, tmp_path / "backup.zip")
    sign_out(store, login)
    assert use_invitation(store, invitation)
    save_choice(store, SHARING, False)
    restore(any_backend, tmp_path / "backup.zip")
    assert signed_in(any_backend, login) is None
    assert not use_invitation(store, invitation)
    assert read_choice(store, SHARING) is False


def test_an_erased_advertiser_stays_erased_unless_they_came_back(backend, token, tmp_path):
    def own_ads():
        return [ad.id for ad in read_ads(backend.store, "shoes-0")]

    before, after = tmp_path / "before.zip", tmp_path / "after.zip"
    back_up(backend, before)
    erase_advertiser(backend.store, "shoes-0")
    store_ads(backend, [{"id": "again", "advertiser": "shoes-0", "keywords": ["kayak"]}])
    back_up(backend, after)
    for _ in range(2):
        assert restore(backend, before) == (1, False)
        assert SECRET not in repr(all_rows(backend.store))
        assert current_suggester(backend) is None
        assert restore(backend, after) == (0, True)
        assert own_ads() == ["again"]
    restore(backend, before, with_erased=True)
    assert "published" in own_ads()
    assert not find_token(backend.store, token).is_valid


# A new table must have an `advertiser` or `session` column, which erasing goes by, or be named here.
NOBODYS = {"blocked", "choices", "erasures", "experiments", "logins", "tastes"}
SIGN_INS = {"logins", "passes"}


def made_up_row(table, number, name):
    values = {str: name, int: number, float: 1.5, bool: True, bytes: name.encode(), date: date(2026, 1, number)}
    row = {column.name: values.get(column.type.python_type, {"weight": 1}) for column in table.c}
    return row | ({"revoked": None} if "revoked" in row else {})


def test_backup_restore_and_erase_cover_every_table_of_the_migrations(any_backend, tmp_path):
    store, migrated = any_backend.store, set()
    for database, tables in (store.catalogue, CATALOGUE), (store.traffic, TRAFFIC):
        with database.write() as connection:
            for table in tables.sorted_tables:
                assert {column["name"] for column in sa.inspect(connection).get_columns(table.name)} == set(
                    table.c.keys()
                )
                rows = [made_up_row(table, 1, "stays"), made_up_row(table, 2, "leaves")]
                connection.execute(table.insert(), rows[:1] if table.name in NOBODYS else rows)
            migrated.update(sa.inspect(connection).get_table_names())
    before = all_rows(store)
    assert set(before) == {name for name in migrated if not name.startswith("document_index")} - {
        "catalogue_version",
        "traffic_version",
    }

    back_up(any_backend, tmp_path / "backup.zip")
    with closing(Backend(Settings(home=tmp_path / "new"))) as new:
        restore(new, tmp_path / "backup.zip")
        assert all_rows(new.store) == before | {name: [] for name in SIGN_INS}

    assert erase_advertiser(store, "leaves") == dict.fromkeys(set(before) - NOBODYS, 1)
    after = all_rows(store)
    assert [token.advertiser for token in after["tokens"]] == ["stays", ""]
    assert "leaves" not in repr(after | {"tokens": []})
    assert all(rows[0] in after[name] or rows[1] in after[name] for name, rows in before.items())


def test_a_damaged_or_newer_backup_changes_nothing(backend, token, tmp_path):
    whole, cut, newer = (tmp_path / name for name in ("whole.zip", "cut.zip", "newer.zip"))
    back_up(backend, whole)
    cut.write_bytes(whole.read_bytes()[:-100])
    with zipfile.ZipFile(whole) as archive, zipfile.ZipFile(newer, "w") as changed:
        with closing(sqlite3.connect(archive.extract("traffic.db", tmp_path), isolation_level=None)) as database:
            database.execute("UPDATE traffic_version SET version_num = '9999'")
        changed.write(tmp_path / "traffic.db", "traffic.db")
        changed.writestr("catalogue.db", archive.read("catalogue.db"))
    before = all_rows(backend.store)
    for file, message in (cut, "not a whole Keykin backup"), (newer, "newer release"):
        with pytest.raises(KeykinError, match=message):
            restore(backend, file)
    assert all_rows(backend.store) == before


def test_erasing_leaves_no_trace_in_any_table_file_or_the_next_model(backend, token):
    others = [ad for ad in read_ads(backend.store) if ad.advertiser != "shoes-0"]
    erased = erase_advertiser(backend.store, "shoes-0")
    assert {"ads", "documents", "events", "publications", "queries", "rounds", "sessions", "tokens"} <= set(erased)
    build(backend)

    assert list(read_ads(backend.store)) == others
    everything = repr(all_rows(backend.store)).encode()
    everything += b"".join(file.read_bytes() for file in backend.settings.home.rglob("*") if file.is_file())
    assert b"trainers" in everything
    for trace in SECRET, "shoes-0", "zq77":
        assert trace.encode() not in everything
