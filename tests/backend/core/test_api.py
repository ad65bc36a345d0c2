import json
import time
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from keykin.access.grants import create_token
from keykin.app import create_app
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.settings import Settings
from keykin.ops.routes.openapi import DOCUMENT, openapi_document
from support.product import Session

EDITOR = "https://ads.example.com"


def bearer(backend, role="advertiser", advertiser="acme"):
    return {"Authorization": f"Bearer {create_token(backend.store, role, advertiser)}"}


def test_the_openapi_document_is_current(backend):
    generated = openapi_document(create_app(backend))
    assert json.loads(DOCUMENT.read_text()) == generated, "run: scripts/openapi"


def test_before_the_first_build_health_says_so_and_rounds_are_answered(backend, client):
    assert client.get("/health").json == {"status": "degraded", "model": None, "database": "ok", "cache": "ok"}
    assert Session(client, create_token(backend.store, "advertiser", None)).round("shoes")["suggestions"]


@pytest.mark.parametrize(
    ("allowed", "origin", "granted"),
    [
        ("", EDITOR, False),
        (f"http://[::1]:8000, {EDITOR}/", EDITOR, True),
        ("http://[::1]:8000", "http://[::1]:8000", True),
        (EDITOR, "https://ads.example.com.evil.example", False),
        (EDITOR, "https://adsxexample.com", False),
        ("*", EDITOR, False),
    ],
)
def test_only_listed_origins_are_allowed(tmp_path, allowed, origin, granted):
    with closing(Backend(Settings(home=tmp_path, allowed_origins=allowed))) as backend:
        client = create_app(backend).test_client()
        asking = {"Origin": origin, "Access-Control-Request-Method": "GET"}
        assert client.options("/v1/me", headers=asking).access_control_allow_origin == (origin if granted else None)
        assert client.get("/console/", headers={"Origin": origin}).access_control_allow_origin is None


def test_the_rate_limit_is_for_each_token_across_workers(tmp_path):
    settings = Settings(home=tmp_path, rate_limit=4)
    with closing(Backend(settings)) as one, closing(Backend(settings)) as another:
        workers = [create_app(backend).test_client() for backend in (one, another)]
        busy = bearer(one)
        responses = [workers[number % 2].get("/v1/me", headers=busy) for number in range(6)]
        assert [response.status_code for response in responses] == [200] * 4 + [429] * 2
        assert 0 < int(responses[-1].headers["Retry-After"]) <= 60
        assert workers[0].get("/v1/me", headers=bearer(one)).status_code == 200


def test_a_short_lived_token_expires(backend, client):
    made = client.post("/v1/tokens", json={"advertiser": "shop", "seconds": 60}, headers=bearer(backend, "admin")).json
    headers = {"Authorization": f"Bearer {made['token']}"}
    assert client.get("/v1/me", headers=headers).json == {"role": "advertiser", "advertiser": "shop"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: made["expires"] + 1)
        assert client.get("/v1/me", headers=headers).status_code == 401


def test_a_token_needs_a_name_once_another_advertiser_exists(backend):
    create_token(backend.store, "advertiser", None)
    create_token(backend.store, "advertiser", "acme")
    with pytest.raises(KeykinError, match="--advertiser"):
        create_token(backend.store, "advertiser", None)


def test_metrics_count_requests_by_route_and_outcome(backend, client):
    headers = bearer(backend, "support")
    for sent in headers, headers, {}:
        client.get("/v1/me", headers=sent)
    families = text_string_to_metric_families(client.get("/metrics", headers=headers).text)
    samples = {
        (found.name, *sorted(found.labels.values())): found.value for family in families for found in family.samples
    }
    assert samples["keykin_requests_total", "account", "ok"] == 2
    assert samples["keykin_requests_total", "account", "refused"] == 1
    assert samples["keykin_request_seconds_bucket", "+Inf", "account"] == 3
    assert samples["keykin_cache_up",] == 1
