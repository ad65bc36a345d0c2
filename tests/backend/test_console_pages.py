import html
import itertools
import json
import re
from urllib.parse import parse_qsl

import pytest

from keykin.access.grants import block_phrases, create_token
from keykin.access.store import find_token, read_blocked
from keykin.rewrite.answers import Rewrite
from keykin.rewrite.store import add_proposal, bad_rewrites, count_ungraded, grade_proposal
from keykin.sessions.store.experiments import list_experiments
from keykin.suggest.playground import HEIGHT, draw, neighbourhood
from keykin.suggest.suggester import is_blocked
from support.console import Console, alert
from support.markets import COLOURS, FRUIT, SECRET, build_market, store_ads
from support.product import Session

# Each form's method and path, and values that it accepts.
FORMS = [
    ("get", "suggestions", "keywords=red&title=&description=&advertiser=&limit=5&language=en"),
    ("post", "suggestions", "keywords=red&accepted=&dismissed=&url=&rest=&model="),
    ("get", "graph", "keywords=red&advertiser="),
    ("get", "rewrite", "keyword=zq-100&advertiser=&method=paper"),
    ("get", "advertisers", "search=x"),
    ("get", "sessions", "search=x&page=1"),
    ("get", "review", "list=graded&page=1&proposal=1&search=k"),
    ("post", "review", "proposal=1&grade=good&was=good&list=graded&page=1"),
    ("get", "report/download", "experiment=&format=csv"),
    ("get", "tokens", "search=x&page=1"),
    ("post", "tokens", "role=support&advertiser=a&days=1"),
    ("post", "tokens/revoke", "number=2"),
    ("post", "blocked", "phrases=casino"),
    ("post", "blocked/remove", "phrase=casino"),
    ("post", "experiments", "name=trial&legacy=1"),
    ("post", "experiments/stop", "name=trial"),
]


@pytest.fixture
def admin(backend):
    return Console(backend, "admin")


@pytest.fixture
def built(backend):
    return build_market(backend, methods=["synonyms", "legacy"])


def listed(response):
    return set(re.findall(r'data-keyword="([^"]*)"', response.text))


def test_bad_input_gets_a_message_and_never_a_server_error(any_backend):
    build_market(any_backend, methods=["synonyms"])
    add_proposal(any_backend.store, "a", "zq-100", Rewrite("kettle", 1), "bulk")
    grade_proposal(any_backend.store, 1, "good")
    admin = Console(any_backend, "admin")
    for method, path, fields in FORMS:
        send, good = getattr(admin, method), dict(parse_qsl(fields, keep_blank_values=True))
        assert send(path, **good).status_code < 400, path
        for name, bad in itertools.product(good, ["a\x00b", "x" * 6000, "", "9" * 19, "²"]):
            response = send(path, **good | {name: bad})
            assert response.status_code < 500, (path, name, bad)
            if response.status_code >= 400 or "\x00" in bad or len(bad) > 5000:
                assert 10 < len(alert(response) or "") < 300, (path, name, bad)


def test_an_ad_group_of_the_largest_size_fits_a_form_and_more_is_refused(admin, built):
    many = [f"a rather long keyword number {number}" for number in range(25_001)]
    assert "blue" in listed(admin.post("suggestions", keywords="\n".join(["red", *many[:20_000]])))
    assert alert(admin.post("suggestions", keywords="\n".join(many))) == "Give at most 25,000 keywords."
    assert "at most 8 MB" in alert(admin.post("suggestions", keywords="x" * 9_000_000))


def test_no_page_gives_advice_about_commands(backend, admin):
    pages = [admin.get(), admin.get("suggestions", keywords="red"), admin.get("review"), admin.get("sign-in")]
    build_market(backend, methods=["synonyms"])
    Session(admin.http, create_token(backend.store, "advertiser", "a")).publish("red")
    admin.post("experiments", name="first", legacy=1)
    pages += [
        admin.get("suggestions", keywords="red"),
        admin.get("rewrite", keyword="zq-100"),
        admin.get("report", experiment=""),
    ]
    refused = [admin.post("experiments", name="second", legacy=1), admin.post("tokens/revoke", number=99)]
    refused.append(admin.post("tokens", role="advertiser"))
    assert all(map(alert, refused))
    assert [found for page in pages + refused for found in re.findall(r"keykin [a-z]+| --[a-z]+", page.text)] == []


def test_a_broken_database_gets_a_page_that_keeps_the_cause_from_strangers(backend, admin):
    backend.store.close()
    backend.store.traffic.file.write_bytes(b"garbage" * 1000)
    response = admin.get()
    assert (response.status_code, alert(response)) == (503, "The database cannot be used. The server's log says why.")


def test_the_overview_shows_the_model_database_and_cache(admin, built):
    page = admin.read()
    assert all(text in page for text in (built.version, "Kind SQLite Ads 73", "Cache answering"))


@pytest.mark.parametrize("path", ["suggestions", "graph"])
def test_the_playground_shows_what_the_advertiser_would_see(backend, admin, built, path):
    block_phrases(backend.store, ["sneakers"])
    owners, others = (listed(admin.get(path, keywords="trainers", advertiser=name)) for name in ("shoes-0", "shoes-1"))
    assert owners - others == {SECRET}
    assert "shoe shop" in others
    assert "sneakers" not in owners
    assert "No session found" in admin.read("sessions")


def test_a_drawing_parts_the_senses_and_no_labels_overlap(backend, built):
    drawing = draw(neighbourhood(backend, ["orange"], "new"))
    (seed,) = drawing.seeds
    sides = {frozenset(n.keyword for n in drawing.neighbours if (n.x > seed.x) == right) for right in (True, False)}
    assert sides == {frozenset(COLOURS[1:]), frozenset(FRUIT[1:])}
    for typed in ["orange"], ["orange", "blue"], ["orange", "blue", "kiwi", "trainers"]:
        drawing = draw(neighbourhood(backend, typed, "new"))
        for one, other in itertools.combinations(drawing.seeds + drawing.neighbours, 2):
            assert abs(one.x - other.x) >= (one.width + other.width) / 2 or abs(one.y - other.y) >= HEIGHT


def test_the_graph_names_a_keyword_that_it_cannot_draw(admin, built):
    assert "No neighbours that this advertiser may see: qzx" in admin.read("graph", keywords="qzx")


def test_a_session_is_found_by_its_code_as_spoken_and_replayed(any_backend):
    build_market(any_backend, methods=["synonyms"])
    support = Console(any_backend, "support")
    token = create_token(any_backend.store, "advertiser", "acme")
    session, _other = Session(support.http, token, keywords=["pink"]), Session(support.http, token)
    first = session.round("red", id="1")["suggestions"][0]
    session.log("accepted", first["keyword"], 1, 1)
    session.round("qzx")
    session.log("accepted", "never shown", 7, 1)
    session.publish("red", first["keyword"], title="Paint")

    spoken = session.opened["code"].lower().replace("-", " ").replace("o", "0")
    for text in spoken, session.id.upper():
        assert support.get("sessions", search=text).location == f"/console/sessions/{session.id}"
    assert support.read("sessions", search="acme").count("published") == 2
    story = ["Already in the ad pink", "Round 1", f"1 {first['keyword']} {first['reason']}", "at rank 1", "Round 2"]
    story += ["Nothing.", "never shown at rank 1 not as shown", "Published", "Paint"]
    assert re.search(".*".join(map(re.escape, story)), support.read(f"sessions/{session.id}"))


def test_a_long_session_is_replayed_in_pages(backend, admin):
    session = Session(admin.http, admin.token)
    for _ in range(21):
        session.round("red")
    first, second = (admin.read(f"sessions/{session.id}", page=page) for page in (1, 2))
    assert re.findall(r"Round (\d+)", first + second) == [str(number) for number in range(1, 22)]
    assert ("Not published" in first, "Not published" in second, "test traffic" in first) == (False, True, True)


def test_a_replay_shows_what_was_on_screen_and_everything_that_was_done(backend, admin):
    build_market(backend)
    session = Session(admin.http, create_token(backend.store, "advertiser", "acme"))
    session.round("red", id="1")
    rows = [row["keyword"] for row in session.round("runing shoes", id="2")["suggestions"]]
    session.log("seen", rows[1], 2, 2)
    session.log("sense", "footwear", 2)
    session.log("dismissed", "kettle", 2, 1, source="rewrite", original="zq-100")
    session.publish("[red]", '"red"', "blue", negatives=['"free trial"'], url="https://shop.example/red")
    story = ["Round 1", "Never shown", "Round 2", f"2 of {len(rows)} rows", "Took “runing shoes” to mean", rows[1]]
    story += [f"{len(rows) - 2} not seen", "footwear chosen as the meaning", "dismissed kettle a rewrite of zq-100"]
    story += ["https://shop.example/red", "red exact, phrase blue broad", 'Negatives "free trial"']
    assert re.search(".*".join(map(re.escape, story)), admin.read(f"sessions/{session.id}"))


def test_a_replay_leads_to_later_saves_and_shows_the_ad_as_it_stands(any_backend):
    support = Console(any_backend, "support")
    acme, rival = (create_token(any_backend.store, "advertiser", name) for name in ("acme", "rival"))
    first, second, unrelated = (Session(support.http, token) for token in (acme, acme, rival))
    first.publish("red", "blue", id="paint")
    assert "as it stands" not in support.read(f"sessions/{first.id}")
    second.publish("red", id="paint")
    unrelated.publish("green", id="paint")
    page = support.read(f"sessions/{first.id}")
    assert f"saved again in session {second.opened['code']}" in page
    assert "The ad as it stands red Code" in page
    assert unrelated.opened["code"] not in page
    assert "saved again" not in support.read(f"sessions/{second.id}")


def test_the_playground_repeats_a_round(backend, admin):
    build_market(backend)
    session = Session(admin.http, create_token(backend.store, "advertiser", "fruit-1"))
    session.round("orange")
    session.log("accepted", "apple", 1, 1)
    session.log("dismissed", "pear", 1, 2)
    answer = session.round("orange", "apple", "-[kiwi]", title="Fresh fruit", rules={"max_length": 5}, limit=4)
    form = admin.get(f"sessions/{session.id}").text.partition('id="round-2"')[2].partition("</form>")[0]
    fields = {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
    blend = admin.get("suggestions", **fields).text.partition('aria-label="blend"')[2].partition("</section>")[0]
    assert re.findall(r'data-keyword="([^"]*)"', blend) == [row["keyword"] for row in answer["suggestions"]] != []
    assert "has been rebuilt" not in admin.read("suggestions", **fields)
    build_market(backend, methods=["synonyms"])
    assert "has been rebuilt" in admin.read("suggestions", **fields)


def test_any_of_many_advertisers_is_completed(backend, admin):
    store_ads(backend, [{"id": "1", "advertiser": f"shop-{number}", "keywords": ["red"]} for number in range(1200)])
    assert admin.get("advertisers", search="P-1199").json == ["shop-1199"]


def test_a_rewrite_has_one_row_whose_bad_grade_withholds_it_until_undone(any_backend):
    store, support = any_backend.store, Console(any_backend, "support")
    for advertiser in "abc":
        add_proposal(store, advertiser, "zq-100", Rewrite("kettle", 1), "panel")
    after = support.post("review", proposal=1, grade="bad").location
    add_proposal(store, "d", "zq-100", Rewrite("kettle", 1), "bulk")
    assert (bad_rewrites(store, "zq-100"), count_ungraded(store)) == ({"kettle"}, 0)
    assert "kettle" not in support.read("review") + support.read("review", search="toaster")
    for page in support.http.get(after), support.get("review", list="graded"), support.get("review", search="ZQ-1"):
        assert (page.text.count('name="proposal"'), page.text.count(">withheld<")) == (1, 1)
    support.post("review", proposal=1, grade="none", was="bad")
    assert (bad_rewrites(store, "zq-100"), count_ungraded(store)) == (set(), 1)


def test_a_grade_from_a_stale_page_is_refused_and_a_repeat_is_harmless(backend, admin):
    add_proposal(backend.store, "a", "zq-100", Rewrite("kettle", 1), "panel")
    assert [admin.post("review", proposal=1, grade="bad").status_code for _ in range(2)] == [303, 303]
    assert "someone graded it Bad" in alert(admin.post("review", proposal=1, grade="good"))
    assert bad_rewrites(backend.store, "zq-100") == {"kettle"}


def test_long_lists_have_a_second_page(backend, admin):
    for number in range(51):
        add_proposal(backend.store, "a", f"zq-{number}", Rewrite("kettle", 1), "panel")
        create_token(backend.store, "advertiser", "a")
    for path in "review", "tokens":
        assert f"/console/{path}?page=2" in admin.get(path).text


def test_a_report_links_to_its_own_downloads(admin):
    assert 'format=csv&amp;experiment="' in admin.get("report").text
    admin.post("experiments", name="trial", legacy=1)
    assert "format=csv&amp;experiment=trial" in admin.get("report").text


def test_a_list_of_phrases_is_blocked_one_by_one_in_either_apostrophe(backend, admin):
    admin.post("blocked", phrases="BMW, audi;\n1,000 free\nwomen’s shoes\nwomen's shoes")
    assert read_blocked(backend.store) == {"bmw", "audi", "1,000 free", "women's shoes"}
    assert is_blocked("red women’s shoes", read_blocked(backend.store))
    admin.post("blocked/remove", phrase="women’s shoes")
    assert len(read_blocked(backend.store)) == 3


def test_a_token_is_shown_once_and_can_be_revoked(backend, admin):
    secret = re.search(r"kk_[\w-]+", admin.post("tokens", role="advertiser", advertiser="acme", days=2).text)[0]
    token = find_token(backend.store, secret)
    assert (token.advertiser, round(token.expires - token.created)) == ("acme", 2 * 86_400)
    assert "kk_" not in admin.get("tokens").text
    admin.post("tokens/revoke", number=token.key)
    assert not find_token(backend.store, secret).is_valid
    assert "whose token" in alert(admin.post("tokens", role="advertiser"))


def test_the_block_list_changes_whole_or_not_at_all(backend, admin):
    admin.post("blocked", phrases="Casino\r\n\r\npayday loan")
    refused = admin.post("blocked", phrases="replica\n[]")
    assert "replica" in refused.text
    admin.post("blocked/remove", phrase="casino")
    assert (refused.status_code, read_blocked(backend.store)) == (422, {"payday loan"})


def test_an_experiment_is_started_reported_and_stopped_only_by_name(backend, admin):
    admin.post("experiments", name="trial", synonyms="3", legacy="1", blend="", by_advertiser="on")
    assert "not running" in alert(admin.post("experiments/stop", name="older"))
    (running,) = list_experiments(backend.store)
    assert (running.weights, running.by_advertiser, running.stopped) == ({"synonyms": 3, "legacy": 1}, True, None)
    for path in "", "experiments", "report", "report/download":
        assert "trial" in admin.read(path)
        assert running.salt not in admin.get(path).text
    for query, methods in ({}, {"synonyms", "legacy"}), ({"experiment": ""}, {"blend"}):
        download = admin.get("report/download", format="json", **query).text
        assert set(json.loads(download)["methods"]) == methods
        assert running.salt not in download
    admin.post("experiments/stop", name="trial")
    assert list_experiments(backend.store)[0].stopped
