"""Processes that die without warning lose nothing that was acknowledged."""

import random
import time
from collections import Counter

import psutil

from support.markets import build_market
from support.product import free_port, is_healthy, wait_until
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
