import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from keykin.core.cache import Cache, SingleFlight
from keykin.core.errors import UnavailableError
from keykin.ops.server import THREADS
from support.product import wait_until


@pytest.mark.parametrize("leader", ["this worker", "another worker"])
def test_forty_requests_for_a_hanging_answer_leave_threads_for_rounds(redis_url, leader):
    key, started, go = str(uuid.uuid4()), threading.Event(), threading.Event()

    def hang():
        started.set()
        go.wait(60)
        return b"answer", 60

    with closing(Cache(redis_url)) as cache, ThreadPoolExecutor(1) as apart, ThreadPoolExecutor(THREADS) as worker:
        flights = SingleFlight(cache)
        apart.submit((flights if leader == "this worker" else SingleFlight(cache)).get, key, hang)
        started.wait(60)
        asked = [worker.submit(flights.get, key, hang) for _ in range(40)]
        try:
            wait_until(lambda: sum(not each.done() for each in asked) < THREADS / 2, 10)
            assert worker.submit(lambda: "a round").result(10) == "a round"
        finally:
            go.set()
        answers = {type(each.exception()) if each.exception() else each.result() for each in asked}
    assert answers == {b"answer", UnavailableError}
