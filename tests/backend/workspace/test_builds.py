import os
import time
from contextlib import closing

import msgspec
import pytest

from keykin.access.grants import create_token
from keykin.core.backend import Backend
from keykin.suggest.model import model_folder
from keykin.workspace import builds
from keykin.workspace.builds import Builder, ask_for_build, is_building, read_builds
from keykin.workspace.store import turn_to_build
from support.console import Console
from support.markets import build_market, store_ads
from support.product import Session, wait_until

NEW_AD = {"id": "new", "advertiser": "acme", "keywords": ["teal", "red"]}
# A pace of 6 ms.
AT_ONCE = 0.0001


def model(backend):
    return model_folder(backend).open_current().info


@pytest.fixture
def started(monkeypatch):
    """The builds that were started. Each is `keykin --version` in its place, which takes no time."""
    calls, real = [], builds.start_apart

    def note(settings, module, *arguments, **options):
        calls.append(arguments)
        return real(settings, module, "--version", **options)

    monkeypatch.setattr(builds, "start_apart", note)
    return calls


def test_a_published_ad_reaches_the_model_which_keeps_its_options(backend, client):
    before = build_market(backend, methods=["synonyms"])
    Session(client, create_token(backend.store, "advertiser", "acme")).publish("teal", "red")
    assert not Builder(backend, 10).build_if_due()
    builder = Builder(backend, AT_ONCE)
    assert builder.build_if_due()
    assert (model(backend).ads, model(backend).methods) == (before.ads + 1, ["synonyms"])
    time.sleep(0.01)
    assert not builder.build_if_due()


def test_an_import_makes_a_build_due_once(any_backend, started):
    builder = Builder(any_backend, AT_ONCE)
    assert not builder.build_if_due()
    build_market(any_backend, methods=["synonyms"])
    # PostgreSQL publishes its counts when a connection ends, or some seconds after.
    any_backend.store.close()
    time.sleep(0.1)
    builder.build_if_due()
    time.sleep(0.01)
    assert not builder.build_if_due()
    store_ads(any_backend, [NEW_AD])
    any_backend.store.close()
    assert wait_until(builder.build_if_due, 10)


def test_an_upload_an_upgrade_and_an_unreadable_model_do_not_wait_for_the_pace(backend, started, monkeypatch):
    info = build_market(backend, methods=["synonyms"])
    assert not Builder(backend, 10).build_if_due()
    ask_for_build(backend.settings)
    assert is_building(backend.settings)
    assert not Builder(backend, 0).build_if_due()
    assert [Builder(backend, 10).build_if_due() for _ in range(2)] == [True, False]
    assert not is_building(backend.settings)
    monkeypatch.setattr(builds, "version", lambda _package: "99.0")
    assert [Builder(backend, 10).build_if_due() for _ in range(2)] == [True, False]
    (model_folder(backend).path / info.version / "model.json").write_text("{}")
    assert Builder(backend, 10).build_if_due()


def test_a_failure_is_on_the_overview_and_is_not_tried_again_at_once(backend):
    store_ads(backend, [NEW_AD])
    (backend.settings.home / "models").mkdir()
    os.mkdir(backend.settings.home / "models" / ".lock")
    builder = Builder(backend, 10)
    assert [builder.build_if_due(), builder.build_if_due()] == [True, False]
    assert "Is a directory" in read_builds(backend.settings).failure
    assert all(text in Console(backend, "support").read() for text in ("Builds failed", "Is a directory"))


def test_one_host_builds_at_a_time(backend, postgres_url, tmp_path, started):
    shared = msgspec.structs.replace(backend.settings, database_url=postgres_url)
    with (
        closing(Backend(shared)) as first,
        closing(Backend(msgspec.structs.replace(shared, home=tmp_path / "b"))) as second,
    ):
        store_ads(first, [NEW_AD])
        with turn_to_build(first.store) as has_turn:
            assert has_turn
            assert not Builder(second, 10).build_if_due()
        assert wait_until(Builder(second, 10).build_if_due, 10)
