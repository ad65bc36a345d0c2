"""Against Debian's python3-searx, which speaks SearXNG's JSON. Its only engines are on loopback."""

import json
import socket
import subprocess
from contextlib import suppress

import pytest

from keykin.core.cache import Cache
from keykin.core.settings import RewriteSettings, Settings
from keykin.outside.completions import Completions, RelatedSearches
from keykin.outside.web_search import WebSearch
from support.product import free_port, http_client, wait_until
from support.search_service import Reply, shop_pages, web_site

PAGES = shop_pages()
SHARE = "/usr/share/python3-searx"


def engine(name, url):
    queries = {f"{field}_query": field for field in ("url", "title", "content", "results", "suggestion")}
    search_url = url + "?q={query}"
    return {
        "name": name,
        "shortcut": name,
        "engine": "json_engine",
        "search_url": search_url,
        "enable_http": True,
    } | queries


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@pytest.fixture
def searx(tmp_path):
    port = free_port()
    with web_site({}) as engines:
        # With no `use_default_settings`, this is all that it knows.
        settings = {
            "general": {"debug": False, "instance_name": "test"},
            "search": {
                "safe_search": 0,
                "autocomplete": "",
                "default_lang": "",
                "ban_time_on_fail": 0,
                "max_ban_time_on_fail": 0,
            },
            "server": {
                "port": port,
                "bind_address": "127.0.0.1",
                "secret_key": "made-up",
                "base_url": False,
                "http_protocol_version": "1.0",
            },
            "ui": {
                "static_path": f"{SHARE}/static",
                "templates_path": f"{SHARE}/templates",
                "default_theme": "oscar",
                "default_locale": "",
            },
            "outgoing": {"request_timeout": 10},
            "engines": [engine("shops", f"{engines.url}/shops"), engine("broken", f"{engines.url}/missing")],
            "locales": {"en": "English"},
            "doi_resolvers": {"none": engines.url},
            "default_doi_resolver": "none",
        }
        (tmp_path / "settings.yml").write_text(json.dumps(settings))
        command = ["/usr/bin/python3", "-m", "searx.webapp"]
        with subprocess.Popen(command, env={"SEARX_SETTINGS_PATH": tmp_path / "settings.yml"}, cwd=tmp_path) as server:
            try:
                wait_until(lambda: server.poll() is not None or is_listening(port))
                assert server.poll() is None, "Install python3-searx."
                yield f"http://127.0.0.1:{port}", engines
            finally:
                server.kill()


def test_a_dead_engine_and_odd_keywords_stop_no_search(searx):
    url, engines = searx
    pace = {"search_rate": 100, "search_timeout": 30}
    search = WebSearch(RewriteSettings(search_provider="searxng", search_url=url, **pace), Cache(None))
    engines.paths["/shops"] = Reply({"results": []})
    for keyword in "zzqx-1", "!", "!!g", ":fr", "<3", "?broken a", "- a":
        assert search.search(keyword) == []
    with http_client() as http:
        assert http.get(f"{url}/search?q=a&format=json").json()["unresponsive_engines"]

    hits = [{"url": page.url, "title": page.title, "content": page.snippet} for page in PAGES]
    engines.paths["/shops"] = Reply({"results": hits, "suggestion": "sd card reader"})
    assert set(search.search("35fcread20bk")) == set(PAGES)
    settings = Settings(related_url=url, completions_url=url + "/autocompleter?q={searchTerms}", **pace)
    assert RelatedSearches(settings, Cache(None)).of("card reader") == ["sd card reader"]
    # Its completion engines are all on the web, and so off: only the form of its reply is checked.
    assert Completions(settings, Cache(None)).of("card reader") == []
