from contextlib import closing

from keykin.core.backend import Backend
from keykin.core.settings import Settings, from_environment
from keykin.ops.health import check_up
from support.search_service import Reply, model_reply, searxng_reply, shop_pages, web_site

PARTS = ["search", "completions", "related", "llm"]


def test_doctor_tries_each_service_that_is_set_up(tmp_path, monkeypatch):
    def findings():
        with closing(Backend(from_environment(Settings))) as backend:
            return {part: finding for part, finding in check_up(backend) if part in PARTS}

    monkeypatch.setenv("KEYKIN_HOME", str(tmp_path / "home"))
    assert {finding.message[:4] for finding in findings().values()} == {"Off."}
    with web_site({"/search": Reply(b"", 403), "/complete": Reply(["running shoes", []])}) as service:
        settings = dict.fromkeys(["SEARCH_URL", "RELATED_URL", "LLM_URL"], service.url)
        settings |= {"SEARCH_PROVIDER": "searxng", "SEARCH_RATE": "100", "LLM_MODEL": "small"}
        for name, value in (settings | {"COMPLETIONS_URL": service.url + "/complete?q={searchTerms}"}).items():
            monkeypatch.setenv(f"KEYKIN_{name}", value)
        found = findings()
        for part, advice in zip(PARTS, ["search.formats", "search.autocomplete", "search.formats", "/v1"], strict=True):
            assert found[part].state == "fix"
            assert advice in found[part].message

        service.paths["/search"] = Reply(searxng_reply(shop_pages()).body | {"suggestions": ["trainers"]})
        service.paths["/complete"] = Reply(["running shoes", ["running shoes sale"]])
        service.paths["/chat/completions"] = model_reply("trail shoes")
        assert [finding.state for finding in findings().values()] == ["ok"] * 4
