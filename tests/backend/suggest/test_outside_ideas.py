import json
import threading
from contextlib import ExitStack, closing
from functools import partial

import pytest

from keykin.access.grants import block_phrases, create_token
from keykin.ads.store.ads import changing
from keykin.ads.store.documents import find_documents
from keykin.app import create_app
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.progress import quietly
from keykin.core.records import Document
from keykin.core.routes.metrics import Allowances
from keykin.core.settings import Settings
from keykin.experiments.report import make_report
from keykin.ops.store import erase_advertiser
from keykin.outside import client
from keykin.suggest import outside_ideas
from keykin.suggest.outside_ideas import FairPool, OutsideIdeas
from keykin.suggest.types import Request
from support.pages import PLUMBER
from support.product import Session, free_port, wait_until
from support.search_service import Reply, html_reply, model_reply, search_service, store_documents, web_site


@pytest.fixture
def worker(tmp_path):
    """Each call gives another backend on the same home, with no Redis unless it is named."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            closing(Backend(Settings(home=tmp_path / "home", fetch_allow="127.0.0.1", search_rate=100, **settings)))
        )


def session_on(backend, advertiser="acme", role="advertiser", **opening):
    return Session(create_app(backend).test_client(), create_token(backend.store, role, advertiser), **opening)


def poll(session):
    return session.http.get(f"{session.path}/outside", headers=session.headers).json


def settled(session):
    return wait_until(lambda: not (answer := poll(session))["pending"] and answer)


def waited_for(backend, request, advertiser="acme"):
    problems = backend.part(OutsideIdeas).wait_for(request, advertiser, "blend", quietly)
    return [(idea.keyword, idea.source) for idea in request.outside], problems


@pytest.mark.parametrize("setup", ["no redis", "redis down", "postgresql"])
def test_a_round_does_not_wait_and_another_worker_has_the_ideas(worker, setup, request):
    settings = {"redis_url": f"redis://127.0.0.1:{free_port()}"} if setup == "redis down" else {}
    if setup == "postgresql":
        settings["database_url"] = request.getfixturevalue("postgres_url")
    first, second, go = worker(**settings), worker(**settings), threading.Event()
    session = session_on(first)
    assert poll(session) == {"iteration": 0, "arrived": False, "pending": False, "problems": []}
    with web_site({"/": html_reply(PLUMBER, after=go)}) as site:
        assert session.round(url=site.url)["pending"]
        session.http = create_app(second).test_client()
        assert session.round(url=site.url)["pending"]
        assert poll(session) == {"iteration": 2, "arrived": False, "pending": True, "problems": []}
        go.set()
        assert settled(session) == {"iteration": 2, "arrived": True, "pending": False, "problems": []}
        assert "pending" not in session.round(url=site.url)
        assert not poll(session)["arrived"]
    asked = Request([], url=site.url)
    second.part(OutsideIdeas).take_arrived(asked, "acme", "blend")
    assert ("burst pipe repair", "Burst Pipe Repair") in [(idea.keyword, idea.theme) for idea in asked.outside]
    assert [got.path for got in site.received] == ["/robots.txt", "/"]
    wait_until(lambda: find_documents(first.store, "acme", ["vx9921b"], 5))
    assert not find_documents(first.store, "rival", ["vx9921b"], 5)


def test_a_problem_is_told_in_the_rounds_language_and_tried_again(worker, monkeypatch):
    session = session_on(worker())
    with web_site({}) as site:
        session.round(url=site.url, language="pt")
        assert settled(session)["problems"] == ["A página não foi encontrada. Verifique o URL."]
        assert session.round(url=site.url)["problems"] == ["The page was not found. Check its URL."]
        monkeypatch.setattr(outside_ideas, "_RETRY_SECONDS", 0)
        session.round(url=f"{site.url}/new")
        assert not settled(session)["arrived"]
        site.paths["/new"] = html_reply(PLUMBER)
        assert "problems" not in session.round(url=f"{site.url}/new")
        assert settled(session)["arrived"]


def test_a_look_up_whose_worker_is_gone_ends_and_is_started_again(worker, monkeypatch):
    gone = worker()
    gone.part(OutsideIdeas).close()
    session = session_on(gone)
    with web_site({"/": html_reply(PLUMBER)}) as site:
        with monkeypatch.context() as patch:
            patch.setattr(outside_ideas, "_LONGEST_QUEUE_SECONDS", -2 * outside_ideas.PAGE_SECONDS)
            assert session.round(url=site.url)["pending"]
        assert settled(session)["problems"] == ["The page cannot be read right now."]
        session.http = create_app(worker()).test_client()
        assert session.round(url=site.url)["pending"]
        assert settled(session)["arrived"]


def test_stale_ideas_serve_while_the_page_is_read_again(worker, monkeypatch):
    monkeypatch.setattr(outside_ideas, "_PAGE_FRESH_SECONDS", 0)
    backend, go = worker(), threading.Event()
    session = session_on(backend, role="support")
    with web_site({"/": html_reply(PLUMBER)}) as site:
        session.round(url=site.url)
        settled(session)
        site.paths["/"] = html_reply(PLUMBER, after=go)
        asked = Request([], url=site.url)
        assert backend.part(OutsideIdeas).take_arrived(asked, "acme", "blend", test=True) == ([], [])
        assert asked.outside
        wait_until(lambda: len(site.received) == 4)
        assert not find_documents(backend.store, "acme", ["vx9921b"], 5), "staff leave nothing in an account"
        go.set()


def test_nothing_is_sent_by_default_or_for_another_method(worker):
    with web_site({"/": html_reply(PLUMBER)}) as site:
        session = session_on(worker())
        assert "pending" not in session.round("plumber", title=site.url)
        session.publish("plumber", url=site.url)
        other = Request(["plumber"], url=site.url)
        gathered = worker(related_url=site.url).part(OutsideIdeas).take_arrived(other, "acme", "synonyms")
    assert gathered == ([], ["The method in use here takes no ideas from pages."])
    assert not site.received


def test_past_the_days_allowance_a_page_gives_ideas_but_no_documents(worker):
    backend = worker()
    backend.part(Allowances).spend("acme", "pages", 5_000_000)
    with web_site({"/": html_reply(PLUMBER)}) as site:
        for advertiser in "acme", "rival":
            (session := session_on(backend, advertiser)).round(url=site.url)
            assert settled(session)["arrived"]
    wait_until(lambda: find_documents(backend.store, "rival", ["vx9921b"], 5))
    assert not find_documents(backend.store, "acme", ["vx9921b"], 5)


def test_an_import_does_not_hold_up_a_page(worker):
    backend = worker()
    session = session_on(backend)
    with web_site({"/": html_reply(PLUMBER)}) as site, changing(backend.store):
        for number in range(2):
            session.round(url=f"{site.url}/?page={number}")
            assert settled(session)["arrived"]
    wait_until(lambda: len(find_documents(backend.store, "acme", ["vx9921b"], 5)) == 2)


def test_a_page_does_not_replace_the_feeds_document(worker):
    backend = worker()
    with web_site({"/tap": html_reply(PLUMBER)}) as site:
        store_documents(backend, [Document(f"{site.url}/tap", "Quorvex Mixer")], "acme")
        waited_for(backend, Request([], url=f"{site.url}/tap"))
    assert find_documents(backend.store, "acme", ["quorvex"], 5)
    assert find_documents(backend.store, "acme", ["vx9921b"], 5)


def test_a_page_that_arrives_after_an_erasure_is_not_kept(worker):
    backend, go = worker(), threading.Event()
    ideas = backend.part(OutsideIdeas)
    with web_site({"/": html_reply(PLUMBER, after=go)}) as site:
        (gone,), _ = ideas.take_arrived(Request([], url=site.url), "acme", "blend")
        wait_until(lambda: len(site.received) == 2)
        assert erase_advertiser(backend.store, "acme") == {"lookups": 1}
        # An advertiser's pages are read one after another, so this one ends last.
        ideas.take_arrived(Request([], url=f"{site.url}/?later"), "acme", "blend")
        go.set()
        found = wait_until(lambda: find_documents(backend.store, "acme", ["vx9921b"], 5))
    assert [document.url for document in found] == [f"{site.url}/?later#page"]
    assert not ideas.arrival("acme", 1, [gone], "en").arrived


def test_one_advertiser_has_one_thread_and_a_short_queue():
    go, done = threading.Event(), []
    with closing(FairPool(2)) as pool:
        taken = sum(pool.add("greedy", partial(go.wait, 60)) for _ in range(40))
        pool.add("acme", partial(done.append, "acme"))
        wait_until(lambda: done, 10)
        go.set()
    assert taken <= 7


def test_completions_and_related_searches_are_asked_for_typed_keywords_alone(worker, redis_url):
    completions = Reply(["plumber", ["Plumber <b>Near Me</b>", "-free", "", "plumber near me"], [], {"more": 1}])
    related = Reply({"results": [], "suggestions": ["drain unblocking"]})
    with web_site({"/complete": completions, "/search": related}) as service:
        settings = {"completions_url": service.url + "/complete?q={searchTerms}", "related_url": service.url}
        request = Request(["!g a&b=c", "boiler"], title="Our secret sale", accepted=["boiler"])
        ideas = [("plumber near me", "completion"), ("drain unblocking", "related")]
        assert waited_for(worker(redis_url=redis_url, **settings), request) == (ideas, [])
        assert [got.query for got in service.received] == [
            {"q": "g a&b=c"},
            {"q": "g a&b=c", "format": "json", "pageno": "1"},
        ]
        waited_for(worker(redis_url=redis_url, **settings), request)
        assert len(service.received) == 2
        waited_for(worker(redis_url=redis_url, **settings), request, "rival")
        assert len(service.received) == 4


def test_the_model_is_sent_this_ad_and_its_answer_is_only_text(worker):
    answer = """<think>secret plan</think>Here are some keywords:\n1. **Burst Pipe Repair**\n- "drain cleaning"
    \n```json\nleak fix, tap repair\nVisit https://a.example now.\n<img src=x>\n=cmd()\nboiler rep"""
    with search_service(Reply({}, 400), model_reply(answer, "length")) as service:
        backend = worker(llm_url=f"{service.url}/v1", llm_model="small", llm_key="made-up")
        ideas, _ = waited_for(backend, Request(["plumber"], title="Fast\nrepairs", dismissed=["sofa"]))
    assert ideas == [(text, "model") for text in ("burst pipe repair", "drain cleaning", "leak fix", "tap repair")]
    refused, sent = service.received
    assert (sent.path, sent.headers["Authorization"]) == ("/v1/chat/completions", "Bearer made-up")
    assert "max_tokens" in json.loads(refused.body)
    assert set(json.loads(sent.body)) == {"model", "messages"}
    assert json.loads(sent.body)["messages"][-1]["content"] == "Title: Fast repairs\nKeywords: plumber"


def test_a_failing_source_spares_the_others_and_tells_only_the_operator_why(worker, monkeypatch):
    monkeypatch.setattr(client, "_PAUSES", ())
    with web_site({"/": html_reply(PLUMBER), "/search": Reply(b"", 403)}) as site:
        backend = worker(related_url=site.url)
        ideas, (problem,) = waited_for(backend, Request([], url=site.url))
        assert ideas[0] == ("plumber", "page")
        assert "search.formats" in problem
        session = session_on(backend)
        session.round("plumber")
        assert settled(session)["problems"] == ["Related searches are not available right now."]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"completions_url": "http://127.0.0.1/complete"}, "searchTerms"),
        ({"completions_url": "http://{searchTerms}.example/"}, "KEYKIN_COMPLETIONS_URL"),
        ({"related_url": "http://a:port"}, "KEYKIN_RELATED_URL"),
        ({"llm_url": "http://127.0.0.1/v1"}, "KEYKIN_LLM_MODEL"),
        ({"fetch_allow": "a.example, http://b.example"}, "KEYKIN_FETCH_ALLOW has http"),
    ],
)
def test_a_wrong_setting_is_named(settings, named):
    with pytest.raises(KeykinError, match=named):
        Settings(**settings)


def test_on_an_empty_home_a_url_leads_to_a_published_ad_and_the_log_has_the_source(worker):
    backend = worker()
    session = session_on(backend)
    with web_site({"/": html_reply(PLUMBER)}) as site:
        session.round(url=site.url)
        settled(session)
        rows = session.round(url=site.url, negatives=["boiler"])["suggestions"]
    assert len(rows) == 20
    assert not [row for row in rows if "boiler" in row["keyword"]]
    (row,) = [row for row in rows if row["keyword"] == "burst pipe repair"]
    assert (row["source"], row["theme"]) == ("page", "Burst Pipe Repair")
    session.log("accepted", row["keyword"], 2, row["rank"])
    session.publish(row["keyword"])
    top = make_report(backend.store).acceptance_by_source[0]
    assert (top.source, top.accepted) == ("page", 1)


def test_a_command_waits_and_the_models_ideas_pass_every_filter(keykin, backend):
    block_phrases(backend.store, ["cheap"])
    answer = "plumber call out\ncheap plumber\nplumber jobs\nonline casino bonus"
    with web_site({"/": html_reply(PLUMBER), "/chat/completions": model_reply(answer)}) as site:
        keykin.env |= {"KEYKIN_FETCH_ALLOW": "127.0.0.1", "KEYKIN_LLM_URL": site.url, "KEYKIN_LLM_MODEL": "small"}
        requests = [{"url": site.url}, {"keywords": ["plumber"], "negatives": ["jobs"], "url": f"{site.url}/gone"}]
        from_page, without = keykin.lines("suggest", "--batch", keykin.file("batch", requests), "--limit", 100)
        keykin.env["KEYKIN_LLM_URL"] = keykin.env["KEYKIN_LLM_MODEL"] = ""
        assert "was not found" in keykin.refusal("suggest", "--url", f"{site.url}/gone")
    assert "blocked drains" in [row["keyword"] for row in from_page["suggestions"]]
    assert without["problems"] == ["The page was not found. Check its URL. HTTP 404."]
    assert [row["keyword"] for row in without["suggestions"] if row["source"] == "model"] == ["plumber call out"]
