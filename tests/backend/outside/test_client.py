import gzip
import socket
import threading
import time
from contextlib import suppress
from ipaddress import ip_address

import httpx
import pytest

from keykin.outside.client import ExchangeError, exchange, may_fetch
from support.search_service import Reply, search_service

NOT_PUBLIC = """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.192
224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fe80::1 fec0::1 fd00::1 ff0e::1 ::ffff:127.0.0.1
198.18.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: 2001::1 2001:db8::1"""


def addresses(text):
    return list(map(ip_address, text.split()))


def test_only_public_addresses_may_be_fetched():
    assert [address for address in addresses(NOT_PUBLIC) if may_fetch("shop.example", [address], [])] == []
    assert may_fetch("shop.example", addresses("93.184.215.14 2606:2800:21f::1 64:ff9b::93.184.215.14"), [])
    assert not may_fetch("shop.example", addresses("93.184.215.14 10.0.0.1"), [])


@pytest.mark.parametrize(
    ("allowed", "expected"),
    [("shop.internal", True), ("10.1.0.0/16", True), ("10.1.2.3", True), ("internal", False), ("10.2.0.0/16", False)],
)
def test_the_operator_may_name_a_host_or_a_network(allowed, expected):
    assert may_fetch("Shop.internal.", addresses("10.1.2.3"), [allowed, "fd00::/8"]) is expected


def test_a_packed_reply_is_unpacked_up_to_the_limit():
    small, large = (Reply(gzip.compress(b"a" * size), headers={"Content-Encoding": "gzip"}) for size in (9, 6 << 20))
    with search_service(small, large) as server:
        assert exchange(httpx.Request("GET", server.url), 30).text == "a" * 9
        with pytest.raises(ExchangeError, match="over 5 MB"):
            exchange(httpx.Request("GET", server.url), 30)


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_reply_that_trickles_is_cut_off(start):
    cut_off = threading.Event()

    def trickle():
        with listener.accept()[0] as line, suppress(OSError):
            line.sendall(start)
            for _ in range(500):
                time.sleep(0.02)
                line.sendall(b"a")
            return
        cut_off.set()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        with pytest.raises(ExchangeError, match="no answer within"):
            exchange(httpx.Request("GET", f"http://127.0.0.1:{listener.getsockname()[1]}"), 0.3)
        assert cut_off.wait(5)
