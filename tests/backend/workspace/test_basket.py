import html
import itertools
import re
from urllib.parse import parse_qsl

import pytest

from keykin.access import grants
from keykin.access.store import find_token, revoke_token, token_of_pass
from keykin.ads.store.ads import ACCOUNT_LIST, StoredCampaign, changing, save_campaigns, save_list
from keykin.ads.upload_files import AdGroup, Change
from keykin.core.records import Campaign
from keykin.ops.store import erase_advertiser
from keykin.workspace.basket import add_changes
from keykin.workspace.store import read_basket
from support.console import MARKUP, Console, alert, fields
from support.product import Session, wait_until

on_sqlite = pytest.mark.parametrize("any_backend", ["sqlite"], indirect=True)

HEADER = "Campaign,Ad Group,Keyword,Criterion Type,Status\n"
REPORT = "Campaign,Ad group,Keyword,Impr.,Clicks,Cost\nBikes,Road,road bikes,1200,30,1234.5\n"
TERMS = "Campaign,Ad group,Search term,Impr.,Clicks,Cost,Conversions\n" + "".join(
    f"Bikes,{group},{term},900,{clicks},20,{clicks // 4}\n"
    for group, term, clicks in [("Road", "carbon bikes", 40), ("Hire", "bike hire", 60), ("Road", "bike jobs", 3)]
)


def waiting(workspace):
    return [item.change.keyword for item in reversed(read_basket(workspace.backend.store, "acme"))]


def test_groups_are_listed_searched_and_sorted_with_their_results(workspace):
    workspace.imports("any", REPORT)
    assert "Repairs Bikes 1 Road Bikes 3 1,200 30 1,234.50" in workspace.read()
    assert "Road Bikes 3 1,200 30 1,234.50 Repairs" in workspace.read(sort="-clicks")
    assert ["Repairs" in workspace.read(search=text) for text in ("REPAIRS", "bike rep", "racing")] == [
        True,
        True,
        False,
    ]
    portuguese = workspace.http.get("/console/workspace/", headers={"Accept-Language": "pt-BR,en;q=0.5"}).text
    assert all(text in portuguese for text in ('lang="pt"', "2 grupos de anúncios", "1.234,50"))


def test_edits_become_one_file_for_either_platform(workspace):
    saved = workspace.save(add='[Carbon Bikes], "free bikes"\nold bikes\n-[kids]\n=cmd', remove="racing bikes")
    assert all(text in saved.text for text in ("5 changes", "blocks “free bikes”", "paused: old bikes"))
    workspace.post("group", campaign="Camp", group="Tents", keywords="dome tent", negatives='"toy"')
    # The campaign Bikes came from Google Ads Editor, so only the new one goes to Microsoft.
    assert workspace.download("microsoft")[1:] == [
        "Keyword,Paused,,Camp,Tents,dome tent,Broad,",
        "Ad Group Negative Keyword,Active,,Camp,Tents,toy,Phrase,",
    ]
    assert workspace.download("google") == [
        "Bikes,Road,carbon bikes,Exact,Paused",
        "Bikes,Road,free bikes,Phrase,Paused",
        "Bikes,Road,kids,Negative Exact,Enabled",
        "Bikes,Road,racing bikes,Broad,Paused",
    ]


@on_sqlite
def test_what_a_file_cannot_hold_stays_in_the_basket_with_its_reason(workspace):
    workspace.save(add="bikes!", remove="racing bikes")
    assert workspace.download() == ["Bikes,Road,racing bikes,Broad,Paused"]
    assert "the platform refuses !" in workspace.read("basket")
    assert "None of these" in alert(workspace.post("basket", platform="google"))


def test_a_change_is_pending_until_an_upload_shows_it(workspace):
    workspace.save(add="carbon bikes\nsteel bikes\n-kids", remove='"toy"')
    assert "carbon bikes" in workspace.imports.ads()["Bikes / Road"].keywords
    workspace.download()
    workspace.send(workspace.export)
    workspace.answer("import")
    assert "To download 0 Pending 4" in workspace.read("basket")
    assert "steel bikes" in workspace.imports.ads()["Bikes / Road"].keywords

    workspace.send(HEADER + "Bikes,Road,carbon bikes,Broad,Enabled\nBikes,Road,kids,Negative Broad,Enabled\n")
    assert "2 changes from the basket are now on the platform" in workspace.answer("import")
    assert waiting(workspace) == ["steel bikes", "toy"]


def test_an_import_by_command_settles_changes_too(workspace):
    workspace.save(add="carbon bikes\nlight bikes\nsteel bikes\n[red bikes]\ngone bikes\n-kids", remove="racing bikes")
    workspace.download()
    rows = ["carbon bikes,Broad,Paused", "racing bikes,Broad,Paused", "light bikes,Broad,Enabled"]
    rows += ["kids,Negative Broad,Enabled", "red bikes,Phrase,Enabled", "gone bikes,Broad,Removed"]
    export = HEADER + "".join(f"Bikes,Road,{row}\n" for row in rows)
    workspace.imports("any", export, dry_run=True)
    assert "Pending 7" in workspace.read("basket")
    workspace.imports("any", export)
    assert "Pending 3" in workspace.read("basket")
    assert waiting(workspace) == ["steel bikes", "red bikes", "gone bikes"]


@on_sqlite
def test_the_panel_is_given_every_negative_that_a_group_inherits(workspace):
    def inherited(**query):
        return html.unescape(re.search(r'data-keykin-negatives="([^"]*)"', workspace.get("group", **query).text)[1])

    store = workspace.backend.store
    with changing(store) as connection:
        save_campaigns(connection, "acme", [StoredCampaign(Campaign("Bikes"), ['"free"'], ["Used"])])
        for name, negatives in {"Used": ["second hand"], "Other": ["red"], ACCOUNT_LIST: ["[bikes]"]}.items():
            save_list(connection, "acme", name, negatives)
    add_changes(store, "acme", [Change("add_negative", AdGroup("Bikes", ""), "jobs", "phrase")])
    assert inherited(ad="Bikes / Road") == inherited() == '"free"\n"jobs"\nsecond hand\n[bikes]'
    assert inherited(campaign="Tents") == "[bikes]"


@on_sqlite
def test_undoing_an_edit_cancels_it_unless_it_was_downloaded(workspace):
    before = workspace.imports.ads()["Bikes / Road"]
    workspace.save(add="carbon bikes\n[racing bikes]", remove='"toy"')
    workspace.save(add='-"toy"', remove="carbon bikes")
    workspace.post("basket", all="yes")
    assert (waiting(workspace), workspace.imports.ads()["Bikes / Road"]) == ([], before)

    workspace.save(add="-kids\ncarbon bikes", remove='"toy"')
    workspace.download()
    workspace.save(remove="kids")
    workspace.save(add='-"toy"', remove="carbon bikes")
    assert workspace.download() == [
        "Bikes,Road,kids,Negative Broad,Removed",
        "Bikes,Road,toy,Negative Phrase,Enabled",
        "Bikes,Road,carbon bikes,Broad,Paused",
    ]


@on_sqlite
def test_a_stale_tab_undoes_nothing_and_a_repeat_adds_nothing(workspace):
    stale = fields(workspace.get("group", ad="Bikes / Road"))
    workspace.save(add="carbon bikes")
    for _ in range(2):
        workspace.post("group", **stale | {"keywords": stale["keywords"] + "steel bikes"})
    assert waiting(workspace) == ["carbon bikes", "steel bikes"]


@on_sqlite
def test_a_new_group_starts_from_a_headline_or_an_address_and_replaces_no_other(workspace):
    assert fields(workspace.get("group", start="shop.example/tents"))["url"] == "https://shop.example/tents"
    form = fields(workspace.get("group", start=MARKUP)) | {"keywords": "tents"}
    assert (form["headline"], form["campaign"]) == (MARKUP, "Bikes")
    assert [fields(workspace.post("group", **form))["ad"] for _ in range(2)] == [
        f"Bikes / {MARKUP}",
        f"Bikes / {MARKUP} 2",
    ]
    assert "already" in alert(workspace.post("group", **form | {"group": "Road"}))
    assert not any("<img src=x" in workspace.get(path).text for path in ("", "basket"))


def test_ticked_rows_of_the_audit_go_to_the_basket(workspace):
    assert "Upload a search terms report" in workspace.read("audit", list="add")
    stale = fields(workspace.get("audit"))
    workspace.imports("any", TERMS)
    assert re.search("bike hire.*carbon bikes", workspace.read("audit", sort="-clicks"))
    page = workspace.get("audit", sort="clicks")
    assert "made again" in alert(workspace.post("audit", **stale, row="0"))
    workspace.post("audit", **fields(page) | {"row": re.search(r'name="row" value="(\d+)"', page.text)[1]})
    assert "carbon bikes in the basket" in workspace.read("audit")
    assert "[carbon bikes]" in fields(workspace.get("group", ad="Bikes / Road"))["keywords"]
    assert workspace.download() == ["Bikes,Road,carbon bikes,Exact,Paused"]
    # Only the search terms name this group.
    assert "1 change to download" in workspace.save("Bikes / Hire", add="rent a bike").text


def test_an_advertiser_reaches_nothing_of_another(workspace):
    workspace.imports("any", TERMS)
    workspace.save(add="secret bikes")
    own = workspace.post("basket", platform="google").location.replace("basket?", "basket/file?")
    workspace.send(workspace.export)
    upload, audit, (item,) = (
        fields(workspace.get("upload")),
        fields(workspace.get("audit")),
        read_basket(workspace.backend.store, "acme"),
    )

    rival = workspace.rival()
    assert not re.search(
        "Bikes|bike |export.csv", "".join(rival.read(path) for path in ("", "upload", "audit", "basket", "group"))
    )
    assert [rival.get("group", ad="Bikes / Road").status_code, rival.http.get(own).status_code] == [404, 404]
    attempts = [
        rival.post("group", ad="Bikes / Road", keywords="x"),
        rival.post("upload", job=upload["job"], do="import"),
        rival.post("audit", audit=audit["audit"], all="yes"),
        rival.post("basket", list="pending", row=item.id),
    ]
    assert [attempt.status_code for attempt in attempts] == [404, 422, 422, 422]
    assert waiting(workspace) == ["secret bikes"]
    assert {"basket", "jobs", "upload_parts", "passes"} <= set(erase_advertiser(workspace.backend.store, "acme"))


def test_the_panel_works_as_the_chosen_client_for_as_long_as_the_login(workspace):
    store, admin = workspace.backend.store, Console(workspace.backend, "admin")
    secret = re.search(r'data-token="(\w+)"', admin.get("workspace/group", client="acme").text)[1]
    opened = Session(admin.http, secret).opened
    assert (opened["advertiser"], opened["test"]) == ("acme", False)
    assert (
        admin.http.post(
            "/v1/tokens", json={"advertiser": "x"}, headers={"Authorization": f"Bearer {secret}"}
        ).status_code
        == 403
    )
    assert Console(workspace.backend).post("sign-in", token=secret).status_code == 422
    revoke_token(store, find_token(store, admin.token).key)
    assert not token_of_pass(store, secret).is_valid

    secret = re.search(r'data-token="(\w+)"', workspace.get("group").text)[1]
    workspace.post("sign-out")
    assert token_of_pass(store, secret) is None


@on_sqlite
def test_an_admin_with_two_clients_chooses_one_and_is_asked_once_about_sharing(workspace):
    admin = Console(workspace.backend, "admin")
    assert "/console/workspace/basket?client=acme" in admin.get("workspace/").text
    assert "share" not in admin.read("workspace/clients")
    workspace.rival()
    chooser = admin.http.get(admin.get("workspace/audit").location).text
    assert ("/console/workspace/audit?client=rival" in chooser, "May your clients share" in chooser) == (True, True)
    for answer, needed in ("yes", 1), ("no", 2):
        admin.post("workspace/clients", sharing=answer)
        assert "May your clients share" not in admin.read("workspace/clients")
        wait_until(lambda needed=needed: grants.min_advertisers(workspace.backend) == needed, 3)


def test_bad_input_gets_a_message_and_never_a_server_error(workspace):
    workspace.save(add="carbon bikes")
    forms = [
        ("get", "", "search=a&sort=name&page=1"),
        ("get", "group", "ad=Bikes / Road&start=a"),
        ("post", "group", "ad=&campaign=a&group=&headline=a&description=&url=&keywords=a&negatives=&old_keywords="),
        ("get", "audit", "list=add&sort=cost&page=1"),
        ("get", "basket", "list=new&platform=google&batch=1&page=1"),
        ("get", "basket/file", "platform=google&batch=1"),
        ("post", "upload", "do=read&job=a"),
    ]
    for method, path, query in forms:
        good = dict(parse_qsl(query, keep_blank_values=True))
        for name, bad in itertools.product(good, ["a\x00b", "x" * 6000, "", "9" * 18, "²"]):
            response = getattr(workspace, method)(path, **good | {name: bad})
            assert response.status_code < 500, (path, name, bad)
            if response.status_code >= 400 or "\x00" in bad or len(bad) > 5000:
                assert 10 < len(alert(response) or "") < 300, (path, name, bad)
