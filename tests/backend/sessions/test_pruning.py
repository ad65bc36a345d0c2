import time
from contextlib import closing

import pytest
import sqlalchemy as sa

from keykin.access.grants import create_token
from keykin.ads.store.ads import read_ads
from keykin.ads.store.publications import publications
from keykin.app import create_app
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.settings import Settings
from keykin.ops.backups import archive, restore
from keykin.sessions.store.experiments import Experiment, add_experiment, stop_experiment
from keykin.sessions.store.log import find_round, find_session, read_events, rounds
from keykin.sessions.store.pruning import OldLog, prune
from keykin.sessions.store.use import read_use
from support.logs import DAY, let_pass
from support.markets import build_market
from support.product import Session


def editing(backend):
    client, token = create_app(backend).test_client(), create_token(backend.store, "advertiser", "shoes-0")

    def edit():
        session = Session(client, token)
        first = session.round("trainers", id="first", limit=200)["suggestions"][0]["keyword"]
        session.log("accepted", first, 1, 1)
        session.publish("trainers", first)
        return session

    return edit


def logged(store):
    return {event.id for event in read_events(store)}


def test_pruning_drops_old_answers_and_nothing_that_is_measured_or_learned_from(backend, keykin):
    build_market(backend)
    store, edit = backend.store, editing(backend)
    old = [edit() for _ in range(100)]
    let_pass(store, 8)
    new = edit()

    def read():
        return (
            keykin.lines("report", "--json")[0] | {"generated": None},
            list(read_use(store)),
            list(read_events(store)),
        )

    before = read()
    assert before[0]["methods"]["blend"]["all"]["ads"] == 101
    assert all(use.rounds for use in before[1])
    store.traffic.give_back_space()
    size = store.traffic.file.stat().st_size
    prune(store)
    assert read() == before
    assert store.traffic.file.stat().st_size < size
    assert find_round(store, find_session(store, old[0].id), "first") is None
    assert new.round("trainers", id="first")["iteration"] == 1
    assert old[0].round("trainers", id="second")["iteration"] == 2


def test_an_archive_takes_idle_sessions_and_whole_experiments(any_backend, tmp_path):
    build_market(any_backend, methods=["synonyms"])
    store, edit = any_backend.store, editing(any_backend)

    def in_experiment(name):
        add_experiment(store, Experiment(name, name, {"synonyms": 1}, False, time.time(), None))
        return edit(), edit()

    idle, resumed = edit(), edit()
    over = in_experiment("over")
    stop_experiment(store)
    lingering = in_experiment("lingering")
    stop_experiment(store)
    running = in_experiment("running")
    let_pass(store, 400)
    for session in resumed, lingering[0]:
        session.log("typed", "today")

    file = tmp_path / "old.zip"
    assert archive(store, file, time.time() - DAY) == 3
    assert logged(store) == {session.id for session in (resumed, *lingering, *running)}
    assert find_round(store, find_session(store, resumed.id), "first") is None, "what stays is pruned"
    assert idle.id in [ad.id for ad in read_ads(store)]
    with store.traffic.read() as connection:
        for table in rounds, publications:
            assert connection.scalar(sa.select(sa.func.count()).select_from(table)) == 5
    with pytest.raises(KeykinError, match="not a backup"):
        restore(any_backend, file)
    with closing(Backend(Settings(home=tmp_path / "reading"))) as reading:
        restore(reading, file)
        assert logged(reading.store) == {session.id for session in (idle, *over)}


def test_a_late_event_keeps_its_session_in_the_log(backend, monkeypatch, tmp_path):
    build_market(backend, methods=["synonyms"])
    session, remove = editing(backend)(), OldLog.remove_copied
    let_pass(backend.store, 3)

    def after_a_late_event(old):
        session.log("typed", "late", age_ms=2 * DAY * 1000)
        return remove(old)

    monkeypatch.setattr(OldLog, "remove_copied", after_a_late_event)
    archive(backend.store, tmp_path / "old.zip", time.time() - DAY)
    assert "late" in [event.keyword for event in read_events(backend.store)]


def test_the_command_asks_first_and_its_file_gives_the_same_report(backend, keykin):
    build_market(backend, methods=["synonyms"])
    editing(backend)()
    file, today = keykin.folder / "old.zip", time.strftime("%Y-%m-%d", time.gmtime())
    let_pass(backend.store, 30)
    report = keykin.lines("report", "--json")[0]["methods"]
    assert "future" in keykin.refusal("archive", file, "--before", "2999-01-01")
    assert "still learn from 1 " in keykin.attempt("archive", file, "--before", today, input="n").stderr
    assert not file.exists()
    keykin.run("archive", file, "--before", today, "--yes")
    assert logged(backend.store) == set()
    assert "new name" in keykin.refusal("archive", file, "--before", today, "--yes")
    keykin.env["KEYKIN_HOME"] += "-old"
    keykin.run("restore", file)
    assert keykin.lines("report", "--json")[0]["methods"] == report
