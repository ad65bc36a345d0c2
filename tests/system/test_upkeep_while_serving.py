"""Imports, builds and backups, finished or not, never disturb a running server."""

import random
import resource

import pytest

from keykin.ads.store.ads import changing
from keykin.core.backend import Backend
from keykin.core.settings import Settings
from support.markets import small_market
from support.product import Keykin, Session, http_client, wait_until
from support.traffic import traffic


def many_ads(prefix, count):
    chance = random.Random(0)
    return [
        {
            "id": f"{prefix}-{n}",
            "advertiser": f"a{n % 50}",
            "keywords": [f"k{n % 300} w{chance.randrange(30)}" for _ in range(8)],
        }
        for n in range(count)
    ]


@pytest.fixture(scope="module")
def keykin(tmp_path_factory):
    keykin = Keykin(tmp_path_factory.mktemp("upkeep"), KEYKIN_RATE_LIMIT="0")
    keykin.load(small_market() + many_ads("first", 3000), "--only", "synonyms")
    return keykin


@pytest.fixture(scope="module")
def server(keykin):
    with keykin.serving() as running:
        yield running


@pytest.fixture(scope="module")
def token(keykin):
    return keykin.token("acme")


@pytest.fixture
def seen(server, token):
    """Traffic throughout the test, none of which may fail."""
    with traffic(server.url, token, advertisers=1) as running:
        running.wait_for_more()
        yield running
        running.wait_for_more()
    assert running.failures == []


def models(keykin):
    return sorted(folder.name for folder in (keykin.home / "models").glob("[0-9]*"))


def served_model(server):
    with http_client() as http:
        return http.get(f"{server.url}/health").json()["model"]["version"]


def imported(keykin, prefix):
    return [ad for ad in keykin.lines("export", "ads") if ad["id"].startswith(prefix)]


def with_full_disk(keykin, *arguments):
    """No file can grow past 200 kB, which fails writes as a full disk does."""
    done = keykin.attempt(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2))
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_an_import_killed_midway_changes_nothing(keykin, seen):
    log = keykin.home / "catalogue.db-wal"
    file, size = keykin.file("killed.jsonl", many_ads("killed", 80_000)), log.stat().st_size
    importing = keykin.start("import", "ads", file)
    wait_until(lambda: log.stat().st_size > size + 500_000)
    importing.kill()
    assert importing.wait() == -9
    assert imported(keykin, "killed") == []


def test_traffic_goes_on_while_an_import_holds_the_catalogue(keykin, seen):
    backend = Backend(Settings(home=keykin.home))
    with changing(backend.store):
        seen.wait_for_more(20)
    backend.close()
    assert seen.failures == []


def test_a_build_killed_while_saving_leaves_the_old_model(keykin, server, seen):
    # The folder exists for a few milliseconds before the switch, so it may take several tries to hit them.
    for _ in range(20):
        old = served_model(server)
        building = keykin.start("build", "--only", "synonyms")
        while building.poll() is None and models(keykin) == [old]:
            pass
        building.kill()
        building.wait()
        if served_model(server) == old:
            break
    assert served_model(server) == old
    assert len(models(keykin)) == 2
    keykin.run("build", "--only", "synonyms")
    assert models(keykin) == [served_model(server)] != [old]


def test_a_full_disk_fails_the_import_and_the_build_and_nothing_else(keykin, server, token):
    old = served_model(server)
    # Reading takes in the ads published so far, which leaves the import's own writes as the first to fail.
    assert imported(keykin, "full") == []
    assert "database" in with_full_disk(keykin, "import", "ads", keykin.file("full.jsonl", many_ads("full", 5000)))
    assert (keykin.home / "catalogue.db-wal").stat().st_size == 0, "the failed import gives its space back"
    assert imported(keykin, "full") == []
    assert "disk full" in with_full_disk(keykin, "build", "--only", "synonyms")
    assert models(keykin) == [served_model(server)] == [old]
    with http_client(base_url=server.url) as http:
        assert Session(http, token).round("trainers")["suggestions"]


def test_two_builds_at_once_leave_one_whole_model(keykin, server, seen):
    old = served_model(server)
    builds = [keykin.start("build", "--only", "synonyms") for _ in range(2)]
    assert [build.wait() for build in builds] == [0, 0]
    assert models(keykin) == [served_model(server)] != [old]


def test_backup_and_restore(keykin, seen):
    file, before = keykin.folder / "backup.zip", list(seen.acknowledged)
    keykin.run("backup", file)
    keykin.run("import", "ads", keykin.file("later.jsonl", many_ads("later", 3)))
    assert "--yes" in keykin.attempt("restore", file, input="").stderr
    assert len(imported(keykin, "later")) == 3
    keykin.run("restore", file, "--yes")
    assert imported(keykin, "later") == []
    assert set(before) <= {event["keyword"] for event in keykin.lines("export", "events")}


def test_a_second_server_is_told_that_the_port_is_taken(keykin, server):
    assert "Cannot listen" in keykin.refusal("serve", "--port", server.url.rpartition(":")[2])
