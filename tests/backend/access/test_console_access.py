import re
import time
import uuid
from contextlib import closing

import pytest

from keykin.access import grants as logins
from keykin.access.grants import create_token
from keykin.access.routes import SIGN_INS_A_MINUTE
from keykin.access.store import find_token, read_blocked, revoke_token
from keykin.core.backend import Backend
from keykin.core.routes.pages import COOKIE
from support.console import Console, alert

PUBLIC = {"sign-in", "first-admin", "static/frame.css", "workspace/static/frame.css"}
FOR_ADMINS = ("tokens", "blocked", "experiments", "build", "workspace/")


def routes(console):
    """Each method and path, below /console/."""
    for rule in console.http.application.url_map.iter_rules():
        if rule.rule.startswith("/console/"):
            path = rule.rule.replace("<uuid:session_id>", str(uuid.uuid4())).replace("<name>", "frame.css")
            yield from ((method, path.removeprefix("/console/")) for method in sorted(rule.methods & {"GET", "POST"}))


def cookie(console):
    return console.http.get_cookie(COOKIE, path="/console")


def is_signed_in(console):
    return console.get().status_code == 200


def test_a_stranger_is_sent_to_sign_in_even_with_a_bearer_token(backend):
    stranger = Console(backend)
    bearer = {"Authorization": f"Bearer {create_token(backend.store, 'admin', None)}"}
    for method, path in routes(stranger):
        if path not in PUBLIC:
            response = stranger.http.open(f"/console/{path}", method=method, headers=bearer)
            assert (response.status_code, response.location.partition("?")[0]) == (303, "/console/sign-in"), path


def test_support_is_kept_out_of_the_admin_pages_and_no_others(backend):
    support = Console(backend, "support")
    for method, path in routes(support):
        if path not in ("sign-out", "workspace/static/frame.css"):
            response = support.get(path) if method == "GET" else support.post(path)
            assert (response.status_code == 403) == path.startswith(FOR_ADMINS), path
    assert "Tokens" not in support.read()


def test_only_a_valid_token_signs_in_and_none_is_echoed(backend):
    console = Console(backend)
    for token in create_token(backend.store, "admin", "a", -1), "kk_wrong", "kk_\x00", "k" * 1_000_000:
        response = console.post("sign-in", token=token)
        assert (response.status_code, "not valid" in alert(response), token in response.text) == (422, True, False)
    assert not is_signed_in(console)


def test_sign_in_is_limited_and_guesses_keep_no_rightful_token_out(backend):
    console, token = Console(backend), create_token(backend.store, "support", None)
    for given, usual in ("kk_wrong", 422), (token, 303):
        answers = [console.post("sign-in", token=given) for _ in range(SIGN_INS_A_MINUTE + 1)]
        assert [answer.status_code for answer in answers] == [usual] * SIGN_INS_A_MINUTE + [429]
        assert "Try again in" in alert(answers[-1])


def test_signing_in_spoils_no_form_in_another_tab(backend):
    console, token = Console(backend), create_token(backend.store, "admin", None)
    earlier = console.csrf()
    assert [console.post("sign-in", token=token, csrf=earlier).status_code for _ in range(2)] == [303, 303]
    console.post("blocked", phrases="casino", csrf=earlier)
    assert read_blocked(backend.store) == {"casino"}


def test_a_form_sent_after_the_login_ended_is_said_to_be_unsaved(backend):
    console = Console(backend, "support")
    logins.sign_out(backend.store, cookie(console).value)
    sent = console.post("review", {"Referer": "http://localhost/console/review?page=2"}, proposal=1, grade="bad")
    page = console.http.get(sent.location)
    assert "was not saved" in alert(page)
    assert 'name="next" value="/console/review?page=2"' in page.text


def test_the_first_admin_link_works_once_and_only_while_nobody_has_a_token(any_backend):
    key, spare = (logins.invite_first_admin(any_backend.store) for _ in range(2))
    first, late = Console(any_backend), Console(any_backend)
    assert late.post("first-admin", key="guess").status_code == 422
    late.http.set_cookie(COOKIE, key, path="/console")
    assert not is_signed_in(late)
    assert first.get("first-admin", key=key).status_code == 200
    secret = re.search(r"kk_[\w-]+", first.post("first-admin", key=key).text)[0]
    assert (find_token(any_backend.store, secret).role, is_signed_in(first)) == ("admin", True)
    assert [late.post("first-admin", key=used).status_code for used in (key, spare)] == [422, 422]
    assert logins.invite_first_admin(any_backend.store) is None


def test_a_token_in_the_address_does_not_sign_in(backend):
    console = Console(backend)
    assert console.post(f"sign-in?token={create_token(backend.store, 'admin', None)}").status_code == 422


@pytest.mark.parametrize("told", [{}, {"X-Forwarded-Proto": "https"}, {"Origin": "https://localhost"}])
def test_signing_in_sets_a_new_safe_cookie_that_is_not_the_token(backend, told):
    console, token = Console(backend), create_token(backend.store, "support", None)
    console.post("sign-in", token=create_token(backend.store, "admin", None))
    before = cookie(console).value
    console.post("sign-in", told, token=f" {token}\n")
    after = cookie(console)
    assert (after.http_only, after.same_site, after.secure) == (True, "Lax", bool(told))
    assert after.value != before
    assert token not in after.value
    assert logins.signed_in(backend, before) is None


def test_a_login_holds_on_another_host_until_its_token_is_revoked(any_backend):
    here = Console(any_backend, "support")
    with closing(Backend(any_backend.settings)) as other:
        there = Console(other)
        there.http.set_cookie(COOKIE, cookie(here).value, path="/console")
        assert is_signed_in(there)
        revoke_token(any_backend.store, find_token(any_backend.store, here.token).key)
        assert not is_signed_in(there)


def test_a_login_ends_on_signing_out_or_after_twelve_hours(backend, monkeypatch):
    leaving, staying = Console(backend, "support"), Console(backend, "support")
    secret = cookie(leaving).value
    leaving.post("sign-out")
    assert logins.signed_in(backend, secret) is None
    assert is_signed_in(staying)
    later = time.time() + 12 * 3600 + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert not is_signed_in(staying)


def test_every_form_refuses_a_missing_or_foreign_csrf_token_and_another_site(backend):
    admin, foreign = Console(backend, "admin"), Console(backend, "admin").csrf()
    fields = {"phrases": "casino", "token": admin.token}
    for path in [path for method, path in routes(admin) if method == "POST"]:
        for forged in {"csrf": ""}, {"csrf": foreign}, {"csrf": "é"}, {"headers": {"Sec-Fetch-Site": "same-site"}}:
            assert admin.post(path, **fields, **forged).status_code == 403, path
    assert not read_blocked(backend.store)
    assert is_signed_in(admin)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/console/graph?keywords=a%0Ab", "/console/graph?keywords=a%0Ab"),
        ("//localhost:9/console/", "/console/"),
        ("http://localhost:9/console/", "/console/"),
        ("/console/../health", "/console/"),
        ("/console/?a\r\nSet-Cookie: b", "/console/"),
    ],
)
def test_signing_in_leads_back_only_to_a_console_page(backend, wanted, reached):
    token = create_token(backend.store, "support", None)
    assert Console(backend).post("sign-in", token=token, next=wanted).location == reached


def test_every_page_has_a_strict_policy_and_nothing_inline(backend):
    admin = Console(backend, "admin")
    for path in ["no-such-page", "sign-out", *(path for method, path in routes(admin) if method == "GET")]:
        response = admin.get(path)
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        if not path.startswith(("static/", "report/", "advertisers")):
            assert (response.mimetype, response.headers["Cache-Control"]) == ("text/html", "no-store")
            assert not re.search(r"<style|\sstyle=|\son\w+=|<script(?![^>]* src=)", response.text), path


def test_an_unknown_api_route_still_gets_problem_details(client):
    assert client.get("/v1/nothing").mimetype == "application/problem+json"
