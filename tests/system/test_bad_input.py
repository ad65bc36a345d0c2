"""Whatever is sent to the real server, it answers with a clear refusal and never a 5xx."""

import json
import re
import socket
import subprocess
import time
import uuid
from collections import Counter
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest

import keykin as package
from keykin.app import create_app
from keykin.core.records import MAX_KEYWORDS
from keykin.core.routes.gateway import MOST_SLOW_EACH
from keykin.ops.routes.openapi import DOCUMENT
from keykin.ops.server import THREADS
from support.markets import small_market
from support.postgres import new_database
from support.product import COMMAND, Keykin, Session, http_client, wait_until

NASTY = [
    "a\x00b",
    "\ud800",
    "'; DROP TABLE ads; --",
    "<img src=x onerror=alert(1)>",
    '" OR *',
    "=1+1",
    "%s {0}",
    "ﷺ" * 200,
    "a" + "\u0316\u0301" * 240,
]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def keykin(request, tmp_path_factory, postgres_server):
    url = new_database(postgres_server) if request.param == "postgresql" else ""
    keykin = Keykin(tmp_path_factory.mktemp("input"), KEYKIN_DATABASE_URL=url, KEYKIN_RATE_LIMIT="0")
    keykin.run(
        "import",
        "documents",
        keykin.file("pages.jsonl", [{"url": "", "title": "a b kettle", "snippet": ""}]),
        "--public",
    )
    keykin.load(small_market())
    return keykin


@pytest.fixture(scope="module")
def http(keykin):
    with keykin.serving() as server, http_client(base_url=server.url) as client:
        yield client


@pytest.fixture(scope="module")
def token(keykin):
    return keykin.token("acme", "admin")


@pytest.fixture
def session(http, token):
    return Session(http, token)


def send(session, path, body, method="POST"):
    """As JSON with escapes, which can carry a lone surrogate."""
    return session.http.request(method, path, content=json.dumps(body), headers=session.headers)


def test_schemathesis_finds_no_server_error(keykin, http, session, token):
    # With a session that exists, so that generated bodies reach the code behind the 404.
    (keykin.folder / "schemathesis.toml").write_text(f'[parameters]\nsession = "{session.id}"\n')
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    # A round fetches its `url`, and a generated one could be anybody's site.
    document = json.loads(DOCUMENT.read_text())
    del document["components"]["schemas"]["RoundRequest"]["properties"]["url"]
    schema = keykin.file("openapi.json", [document])
    command = [COMMAND.with_name("schemathesis"), "run", schema, "--url", str(http.base_url), "--checks", checks]
    command += ["-H", f"Authorization: Bearer {token}", "--seed", "1", "--max-examples", "25", "--phases", "fuzzing"]
    done = subprocess.run(command, cwd=keykin.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert session.round("trainers")["iteration"] > 1


@pytest.mark.parametrize("text", NASTY, ids=lambda text: ascii(text[:8]))
def test_nasty_text_in_any_field_is_stored_or_refused(session, text):
    event = {"id": str(uuid.uuid4()), "type": "typed", "keyword": "fine", "iteration": 0}
    lists, texts = ["keywords", "accepted", "dismissed", "negatives"], ["id", "title", "description", "url"]
    ads = [{"keywords": ["trainers"]} | {name: [text] if name in lists else text} for name in lists + texts]
    requests = [(f"{session.path}/{step}", ad) for ad in ads for step in ("rounds", "publish")]
    requests += [
        (f"{session.path}/events", {"events": [event | {name: text}]}) for name in ("id", "keyword", "original")
    ]
    requests += [("/v1/rewrites", {"keyword": text}), ("/v1/tokens", {"advertiser": text})]
    requests += [(f"/v1/sessions/{uuid.uuid4()}", body, "PUT") for body in ({"keywords": [text]}, {"method": text})]
    for request in requests:
        response = send(session, *request)
        assert response.status_code in (200, 400, 422), (request, response.text)


def test_nasty_text_in_the_fields_of_any_page_is_taken_or_refused(backend, keykin, http, session):
    """The pages come from the app and the fields from its source, so a new one is covered at once."""
    source = "".join(file.read_text() for file in Path(package.__file__).parent.rglob("*.py"))
    fields = set(re.findall(r'forms\.(?:text|lines)\("(\w+)"', source)) - {"advertiser", "client", "rest"}
    rules = [rule for rule in create_app(backend).url_map.iter_rules() if rule.rule.startswith("/console/")]
    with http_client(base_url=http.base_url) as browser:
        csrf = re.search(r'name="csrf" value="(\w+)"', browser.get("/console/sign-in").text)[1]
        assert browser.post(
            "/console/sign-in", data={"csrf": csrf, "token": keykin.token("pages", "admin")}
        ).is_redirect
        for rule, text in product(rules, [text[:40] for text in NASTY]):
            part = quote(text, safe="", errors="surrogatepass")
            path = re.sub("<.*?>", part, rule.rule.replace("<uuid:session>", session.id))
            form = urlencode(dict.fromkeys(fields, text) | {"csrf": csrf}, errors="surrogatepass")
            responses = [browser.get(f"{path}?{form}")]
            if "POST" in rule.methods and not path.endswith("/sign-out"):
                headers = {"Content-Type": "application/x-www-form-urlencoded"}
                responses.append(browser.post(path, content=form, headers=headers))
            for response in responses:
                assert response.status_code < 500, (response.request.method, rule.rule, text)
                is_json = response.headers.get("Content-Type") == "application/json"
                assert is_json or "<img src=x" not in response.text, rule.rule
                assert not is_json or response.headers["X-Content-Type-Options"] == "nosniff"
        assert browser.get("/console/tokens").status_code == 200, "it was signed in throughout"


@pytest.mark.parametrize(
    ("step", "body", "status", "detail"),
    [
        ("rounds", {"keywords": ["a"] * (MAX_KEYWORDS + 1)}, 422, "length <= 25000 - at `$.keywords`"),
        ("rounds", {"keywords": ["a"], "limit": 501}, 422, "<= 500 - at `$.limit`"),
        ("rounds", {"keywords": "shoes"}, 422, "Expected `array`, got `str` - at `$.keywords`"),
        ("rounds", {"keywords": ["a"], "sort": "=1+1"}, 422, "at `$.sort`"),
        ("rounds", {"keywords": ["a" * 100] * 20_000}, 422, "1.5 MB"),
        ("rounds", {}, 422, "missing required field `keywords`"),
        ("events", {"events": [{"id": "a", "type": "typed", "keyword": "a", "iteration": 0}] * 1001}, 422, "<= 1000"),
    ],
)
def test_a_refusal_names_the_limit(session, step, body, status, detail):
    response = send(session, f"{session.path}/{step}", body)
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert detail in response.json()["detail"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_huge_body_is_refused(session, chunked):
    body = json.dumps({"keywords": ["x" * 9_000_000]}).encode()
    response = session.http.post(
        f"{session.path}/rounds", content=iter([body]) if chunked else body, headers=session.headers
    )
    assert (response.status_code, "8 MB" in response.json()["detail"]) == (413, True)


@pytest.mark.parametrize("body", [b"{", b"\xff", b'{"keywords":["\xff"]}', b'{"x":' + b"[" * 100_000])
def test_a_body_that_is_not_json_is_refused(session, body):
    assert session.http.post(f"{session.path}/rounds", content=body, headers=session.headers).status_code == 400


def test_half_sent_bodies_are_given_up_and_hold_up_nobody_else(keykin, http, session):
    if keykin.env["KEYKIN_DATABASE_URL"]:
        pytest.skip("It takes ten seconds, and the database plays no part.")
    senders = {
        "no token": (f"{session.path}/rounds", ""),
        "token": (f"{session.path}/rounds", f"Authorization: {session.headers['Authorization']}\r\n"),
        "form": ("/console/sign-in", "Content-Type: application/x-www-form-urlencoded\r\n"),
    }
    other = Session(http, keykin.token("other"))
    with ExitStack() as stack:
        sent = []
        for sender, (path, header) in [*senders.items()] * THREADS:
            line = stack.enter_context(socket.create_connection((http.base_url.host, http.base_url.port), timeout=60))
            line.sendall(f"POST {path} HTTP/1.1\r\nHost: keykin\r\n{header}Content-Length: 99\r\n\r\nhalf".encode())
            sent.append((sender, line))
        assert other.round("trainers")["suggestions"]
        statuses = Counter((sender, int(line.recv(100).split()[1])) for sender, line in sent)
    waited_for = {408: MOST_SLOW_EACH, 429: THREADS - MOST_SLOW_EACH}
    expected = {(sender, status): count for sender in ("token", "form") for status, count in waited_for.items()}
    assert statuses == expected | {("no token", 401): THREADS}


def test_a_body_that_comes_slowly_is_read_whole(session):
    def slowly():
        for piece in b'{"keywords": ', b'["trainers"]', b"}":
            yield piece
            time.sleep(0.2)

    assert session.http.post(f"{session.path}/rounds", content=slowly(), headers=session.headers).json()["suggestions"]


def test_the_largest_ad_group_gets_a_round_and_is_published(session):
    keywords = ["trainers", *(f"long tail keyword number {number}" for number in range(19_999))]
    assert session.round(*keywords)["suggestions"]
    assert session.publish(*keywords, id="largest") == {"id": "largest"}


def test_a_revoked_token_stops_and_no_token_is_logged_or_stored(keykin, http, token):
    revoked = keykin.token("acme")
    session = Session(http, revoked)
    keykin.run("token", "revoke", revoked)
    wait_until(lambda: session.post("rounds", keywords=["trainers"]).status_code == 401, seconds=5)
    written = b"".join(file.read_bytes() for file in [keykin.log, *keykin.home.glob("*.*")])
    assert token.encode() not in written
    assert revoked.encode() not in written
