"""Whatever happens to Redis, the answers stay the same and the cache comes back by itself."""

import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from keykin.core.records import METHODS
from support.markets import small_market
from support.pages import PLUMBER
from support.product import Keykin, Session, http_client, is_healthy, wait_until
from support.search_service import Reply, html_reply, model_reply, searxng_reply, shop_pages, web_site


class BreakableRedis:
    def __init__(self, folder):
        self.socket = Path(folder, "redis.sock")
        self.url = f"unix://{self.socket}"
        self.client = redis.Redis(unix_socket_path=str(self.socket), retry=Retry(NoBackoff(), 1))

    def start(self):
        self.socket.unlink(missing_ok=True)
        command = ["redis-server", "--port", "0", "--unixsocket", self.socket, "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=self.socket.parent)
        wait_until(self.socket.exists)

    def close(self):
        self.client.close()
        self.process.kill()
        self.process.wait()

    def spoil(self):
        first, second, third, *_ = keys = self.client.keys("keykin:near:*")
        anothers_value = self.client.get(second)
        self.client.mset(dict.fromkeys(keys, b"\x01" * 20) | {first: anothers_value})
        self.client.delete(third)
        self.client.rpush(third, "not a string")

    def fill(self):
        self.client.flushall()
        self.client.config_set("maxmemory", 1)


FAULTS = {
    "stopped": (BreakableRedis.close, BreakableRedis.start),
    "hung": (lambda it: it.process.send_signal(signal.SIGSTOP), lambda it: it.process.send_signal(signal.SIGCONT)),
    "flushed": (lambda it: it.client.flushall(), lambda it: None),
    "full": (BreakableRedis.fill, lambda it: it.client.config_set("maxmemory", 0)),
    "garbage": (BreakableRedis.spoil, lambda it: None),
}


@pytest.fixture(scope="module")
def cache():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, closing(BreakableRedis(folder)) as breakable:
        breakable.start()
        yield breakable


@pytest.fixture(scope="module")
def ask(cache, tmp_path_factory):
    """Every method's answer to the same request."""
    keykin = Keykin(tmp_path_factory.mktemp("redis"), KEYKIN_REDIS_URL=cache.url, KEYKIN_RATE_LIMIT="0")
    keykin.load(small_market())
    token = keykin.token("acme", "support")
    with keykin.serving() as server, http_client(base_url=server.url) as http:
        sessions = [Session(http, token, method=method) for method in METHODS]
        yield lambda: [session.round("orange", "blue", "trainers")["suggestions"] for session in sessions]


@pytest.mark.parametrize("fault", FAULTS)
def test_the_answers_stay_and_the_cache_returns(cache, ask, fault):
    def is_cached_again():
        assert ask() == expected
        return len(cache.client.keys("keykin:near:*")) >= 3

    expected = ask()
    assert expected[0]
    wait_until(is_cached_again)
    break_it, mend_it = FAULTS[fault]
    break_it(cache)
    assert [ask() for _ in range(3)] == [expected] * 3
    mend_it(cache)
    cache.client.flushall()
    wait_until(is_cached_again)
    assert all(cache.client.ttl(key) > 0 for key in cache.client.keys("*"))


@pytest.fixture(scope="module")
def outside(cache, tmp_path_factory):
    """A server with every outside source, and the one site that plays them all."""
    search = Reply(searxng_reply(shop_pages()).body | {"suggestions": ["plumber call out"]})
    paths = {"/search": search, "/complete": Reply(["", ["plumber tonight"]])}
    with web_site(paths | {"/chat/completions": model_reply("plumber for leaks")}) as site:
        settings = dict.fromkeys(["KEYKIN_SEARCH_URL", "KEYKIN_RELATED_URL", "KEYKIN_LLM_URL"], site.url)
        keykin = Keykin(
            tmp_path_factory.mktemp("outside"),
            KEYKIN_REDIS_URL=cache.url,
            KEYKIN_FETCH_ALLOW="127.0.0.1",
            KEYKIN_COMPLETIONS_URL=site.url + "/complete?q={searchTerms}",
            KEYKIN_SEARCH_PROVIDER="searxng",
            KEYKIN_SEARCH_RATE="100",
            KEYKIN_LLM_MODEL="small",
            **settings,
        )
        token = keykin.token("acme", "support")
        with keykin.serving() as server, http_client(base_url=server.url) as http:
            yield site, Session(http, token)


@pytest.mark.parametrize("fault", ["stopped", "hung", "full"])
def test_outside_ideas_and_rewrites_still_come(cache, outside, fault):
    site, session = outside
    page = f"/{uuid.uuid4()}"
    site.paths[page] = html_reply(PLUMBER)
    site.received.clear()

    def settled():
        answer = session.round("plumber", f"{fault} drain", url=site.url + page, limit=500)
        return not answer.get("pending") and answer

    break_it, mend_it = FAULTS[fault]
    break_it(cache)
    try:
        answer = wait_until(settled)
        rewritten = session.http.post("/v1/rewrites", json={"keyword": "35fcread20bk"}, headers=session.headers)
    finally:
        mend_it(cache)
    assert "problems" not in answer
    assert {"page", "completion", "related", "model"} <= {idea["source"] for idea in answer["suggestions"]}
    assert [got.path for got in site.received].count(page) == 1
    assert rewritten.json()["rewrites"][0]["keyword"].endswith("card reader")


def test_with_no_redis_installed_the_server_says_so_and_serves(keykin):
    keykin.env["PATH"] = str(keykin.folder)
    assert shutil.which("redis-server", path=keykin.env["PATH"]) is None
    with keykin.serving() as server:
        assert is_healthy(server.url)
    assert "Serving uncached" in keykin.log.read_text()
