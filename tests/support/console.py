"""The console through a Flask test client, which sends forms as a browser would."""

import html
import re

from keykin.access.grants import create_token
from keykin.app import create_app
from keykin.workspace.store import find_job
from support.product import wait_until

MARKUP = '<img src=x onerror="alert(1)">{{7*7}}'


class Console:
    def __init__(self, backend, role=None, advertiser="staff"):
        self.http = create_app(backend).test_client()
        if role:
            self.token = create_token(backend.store, role, advertiser)
            assert self.post("sign-in", token=self.token).status_code == 303

    def get(self, path="", **query):
        return self.http.get(f"/console/{path}", query_string=query, buffered=True)

    def post(self, path, headers=None, **fields):
        return self.http.post(f"/console/{path}", data={"csrf": self.csrf()} | fields, headers=headers)

    def csrf(self):
        return re.search(r'name="csrf" value="(\w+)"', self.get("sign-in").text)[1]

    def read(self, path="", **query):
        """A page that must succeed, as plain text."""
        response = self.get(path, **query)
        assert response.status_code == 200, response.text
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def wait_for_jobs(backend, advertiser):
    jobs = lambda: [find_job(backend.store, advertiser, kind) for kind in ("uploads", "audits")]  # noqa: E731
    wait_until(lambda: not any(job and job.is_running for job in jobs()))


def fields(response):
    """What the page's inputs and text areas hold, by name."""
    inputs = re.findall(r'<input[^>]* name="(\w+)"[^>]* value="([^"]*)"', response.text)
    areas = re.findall(r'<textarea[^>]* name="(\w+)"[^>]*>\n([^<]*)', response.text)
    return {name: html.unescape(value) for name, value in inputs + areas}


def alert(response):
    found = re.search(r'role="alert">([^<]+)<', response.text)
    return found and html.unescape(found[1])
