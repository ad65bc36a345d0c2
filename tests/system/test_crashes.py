"""Processes that die without warning lose nothing that was acknowledged."""

import random
import time
from collections import Counter

import psutil

from keykin.ads.store.ads import read_ads
from keykin.ops.demo.loading import simulate
from keykin.ops.store import count_rows
from keykin.sessions.store.log import read_events
from support.console import fields
from support.logs import let_pass
from support.markets import build_market, store_ads
from support.pages import PLUMBER
from support.product import Session, free_port, http_client, is_healthy, wait_until
from support.search_service import html_reply, web_site
from support.traffic import traffic


def test_every_acknowledged_event_outlives_twenty_kills(backend, keykin):
    build_market(backend, methods=["synonyms"])
    token, port, chance = keykin.token("acme"), free_port(), random.Random(0)
    with keykin.serving(port) as first, traffic(first.url, token) as seen:
        seen.wait_for_more()
        first.kill()
        for _ in range(19):
            with keykin.serving(port) as server:
                seen.wait_for_more()
                time.sleep(chance.uniform(0, 0.05))
                server.kill()

    stored = Counter(event["keyword"] for event in keykin.lines("export", "events"))
    assert len(seen.acknowledged) >= 100
    assert set(seen.acknowledged) <= set(stored)
    assert set(stored.values()) == {1}


def test_a_login_a_saved_group_and_a_pages_ideas_outlive_a_kill(backend, keykin):
    store_ads(backend, [{"id": "Pipes", "advertiser": "acme", "keywords": ["plumber"]}])
    keykin.env |= {"KEYKIN_FETCH_ALLOW": "127.0.0.1", "KEYKIN_BUILD_MINUTES": "0"}
    token, port = keykin.token("acme"), free_port()
    with web_site({"/": html_reply(PLUMBER)}) as site, http_client(base_url=f"http://127.0.0.1:{port}") as http:
        with keykin.serving(port) as server:
            http.post("/console/sign-in", data=fields(http.get("/console/sign-in")) | {"token": token})
            form = fields(http.get("/console/workspace/group", params={"ad": "Pipes"}))
            assert http.post("/console/workspace/group", data=form | {"keywords": "plumber\ndrain jetting"}).is_success
            session = Session(http, token)
            session.round(url=site.url)
            wait_until(lambda: http.get(f"{session.path}/outside", headers=session.headers).json()["arrived"])
            server.kill()
        with keykin.serving(port):
            assert "drain jetting" in http.get("/console/workspace/basket").text
            assert "page" in [idea["source"] for idea in session.round(url=site.url)["suggestions"]]
    assert [got.path for got in site.received] == ["/robots.txt", "/"]


def kill_once_fewer(keykin, backend, table, *arguments):
    """Kill the command after it has deleted some of the table's rows, and before it has deleted all."""
    before = count_rows(backend.store)[table]
    process = keykin.start(*arguments)
    while process.poll() is None and count_rows(backend.store)[table] == before:
        pass
    process.kill()
    assert process.wait() == -9
    assert 0 < count_rows(backend.store)[table] < before


def test_an_erasure_killed_midway_is_finished_by_running_it_again(backend, keykin):
    store_ads(
        backend, [{"id": str(n), "advertiser": "acme" if n else "other", "keywords": ["x"]} for n in range(50_000)]
    )
    keykin.token("acme")
    kill_once_fewer(keykin, backend, "ads", "erase", "acme", "--yes")
    assert keykin.lines("token", "list", "--json")[0][0]["state"] == "revoked"
    keykin.run("erase", "acme", "--yes")
    assert [ad.advertiser for ad in read_ads(backend.store)] == ["other"]


def test_an_archive_killed_midway_has_every_event(backend, keykin):
    simulate(backend, 2000)
    let_pass(backend.store, days=2)
    file, count = keykin.folder / "old.zip", len(list(read_events(backend.store)))
    today = time.strftime("%Y-%m-%d", time.gmtime())
    kill_once_fewer(keykin, backend, "sessions", "archive", file, "--before", today, "--yes")
    keykin.env["KEYKIN_HOME"] += "-old"
    keykin.run("restore", file)
    assert len(keykin.lines("export", "events")) == count


def test_killing_the_main_process_leaves_no_worker_or_redis_behind(keykin):
    with keykin.serving() as server:
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert any("redis-server" in child.name() for child in children)
        server.process.kill()
        wait_until(lambda: not any(map(is_alive, children)))
        assert not is_healthy(server.url)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
