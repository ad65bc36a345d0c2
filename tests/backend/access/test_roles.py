"""Every route against every role. A route that is missing from the table fails the first test."""

import re
import uuid

import pytest

from keykin.access.grants import create_token
from keykin.app import create_app
from support.console import Console, alert, wait_for_jobs

EVERYONE = {None, "advertiser", "support", "admin"}
TOKENS = {"advertiser", "support", "admin"}
STAFF = {"support", "admin"}
ADMIN = {"admin"}
WORKERS = {"advertiser", "admin"}

ALLOWED = {
    "GET /": EVERYONE,
    "GET /health": EVERYONE,
    "GET /metrics": STAFF,
    "GET /v1/me": TOKENS,
    "POST /v1/tokens": ADMIN,
    "POST /v1/rewrites": TOKENS,
    "PUT /v1/sessions/*": TOKENS,
    "POST /v1/sessions/*/rounds": TOKENS,
    "GET /v1/sessions/*/outside": TOKENS,
    "POST /v1/sessions/*/events": TOKENS,
    "POST /v1/sessions/*/publish": TOKENS,
    "GET /embed/keykin.js": EVERYONE,
    "GET /embed/editors/profiles.json": EVERYONE,
    "GET /embed/*/*": EVERYONE,
    "GET /console/static/*": EVERYONE,
    "GET /console/sign-in": EVERYONE,
    "POST /console/sign-in": EVERYONE,
    "GET /console/first-admin": EVERYONE,
    "POST /console/first-admin": EVERYONE,
    "GET /console/workspace/static/*": EVERYONE,
    "GET /console/": TOKENS,
    "GET /console/workspace/": WORKERS,
    "GET /console/workspace/group": WORKERS,
    "POST /console/workspace/group": WORKERS,
    "GET /console/workspace/upload": WORKERS,
    "POST /console/workspace/upload": WORKERS,
    "GET /console/workspace/audit": WORKERS,
    "POST /console/workspace/audit": WORKERS,
    "GET /console/workspace/basket": WORKERS,
    "POST /console/workspace/basket": WORKERS,
    "GET /console/workspace/basket/file": WORKERS,
    "GET /console/workspace/clients": ADMIN,
    "POST /console/workspace/clients": ADMIN,
    "POST /console/build": ADMIN,
    "GET /console/advertisers": STAFF,
    "GET /console/suggestions": STAFF,
    "POST /console/suggestions": STAFF,
    "GET /console/graph": STAFF,
    "GET /console/rewrite": STAFF,
    "GET /console/report": STAFF,
    "GET /console/report/style.css": STAFF,
    "GET /console/report/download": STAFF,
    "GET /console/review": STAFF,
    "POST /console/review": STAFF,
    "GET /console/sessions": STAFF,
    "GET /console/sessions/*": STAFF,
    "GET /console/tokens": ADMIN,
    "POST /console/tokens": ADMIN,
    "POST /console/tokens/revoke": ADMIN,
    "GET /console/blocked": ADMIN,
    "POST /console/blocked": ADMIN,
    "POST /console/blocked/remove": ADMIN,
    "GET /console/experiments": ADMIN,
    "POST /console/experiments": ADMIN,
    "POST /console/experiments/stop": ADMIN,
    # Last, because it ends the login.
    "POST /console/sign-out": TOKENS,
}


def test_the_table_has_every_route(backend):
    rules = create_app(backend).url_map.iter_rules()
    routes = {
        f"{method} {re.sub('<.*?>', '*', rule.rule)}" for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert routes == set(ALLOWED)


@pytest.mark.parametrize("role", [None, "advertiser", "support", "admin"])
def test_a_role_gets_into_its_routes_and_no_others(backend, role):
    secret = create_token(backend.store, role, "acme") if role else "kk_unknown"
    visitor = Console(backend)
    visitor.post("sign-in", token=secret)
    let_in = set()
    for route in ALLOWED:
        method, path = route.replace("*", str(uuid.uuid4())).split()
        body = {"data": {"csrf": visitor.csrf()}} if path.startswith("/console") else {"json": {}}
        headers = {"Authorization": f"Bearer {secret}"}
        response = visitor.http.open(path, method=method, headers=headers, buffered=True, **body)
        sent_to_sign_in = "/sign-in" in (response.location or "") and not (path.endswith("sign-out") and role)
        assert response.status_code != 500, route
        if response.status_code not in (401, 403) and not sent_to_sign_in:
            let_in.add(route)
    wait_for_jobs(backend, "acme")
    assert let_in == {route for route, roles in ALLOWED.items() if role in roles}


def test_an_advertiser_cannot_name_another_client_on_any_route(backend):
    visitor = Console(backend, "advertiser")
    for route in [route for route, roles in ALLOWED.items() if roles == WORKERS]:
        method, path = route.split()
        response = visitor.http.open(f"{path}?client=rival", method=method, data={"csrf": visitor.csrf()})
        assert (response.status_code, alert(response)) == (404, "There is no such page."), route


def test_a_console_login_is_no_key_to_the_api(backend):
    assert Console(backend, "admin").http.get("/v1/me").status_code == 401
