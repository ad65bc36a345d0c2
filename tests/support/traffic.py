"""Advertisers who keep using a real server in the background."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from support.product import Session, http_client, wait_until


class Traffic:
    def __init__(self):
        self.acknowledged = []
        self.failures = []

    def wait_for_more(self, count=5):
        target = len(self.acknowledged) + count
        wait_until(lambda: len(self.acknowledged) >= target)


@contextmanager
def traffic(url, token, advertisers=3):
    """Each asks for a round, logs a new keyword and publishes, over and over, resending like the panel's outbox."""
    seen, stop = Traffic(), threading.Event()

    def send(session, step, **body):
        """Whether the server acknowledged it before the traffic ended."""
        while not stop.is_set():
            try:
                response = session.post(step, **body)
                if response.is_success and response.json().get("suggestions") != []:
                    return True
                seen.failures.append(response.text)
            except httpx.TransportError as error:
                seen.failures.append(repr(error))
            stop.wait(0.05)
        return False

    def advertise(session):
        while not stop.is_set():
            word = uuid.uuid4().hex
            send(session, "rounds", keywords=["trainers"], id=word)
            if send(session, "events", events=[{"id": word, "type": "typed", "keyword": word, "iteration": 0}]):
                seen.acknowledged.append(word)
            send(session, "publish", keywords=["trainers", word])

    with http_client(base_url=url) as http, ThreadPoolExecutor(advertisers) as pool:
        running = [pool.submit(advertise, Session(http, token)) for _ in range(advertisers)]
        try:
            yield seen
        finally:
            stop.set()
    for advertiser in running:
        advertiser.result()
