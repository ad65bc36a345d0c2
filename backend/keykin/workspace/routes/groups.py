"""The list of ad groups, and the editor."""

import re
from collections.abc import Callable
from typing import NamedTuple

import flask
from flask.typing import ResponseReturnValue

from keykin.access.grants import panel_pass
from keykin.ads.store.ads import stored_ad_groups, stored_campaigns
from keykin.ads.upload_files import AdGroup
from keykin.core.backend import Backend
from keykin.core.records import MAX_TEXT, MAX_TITLE, AdChange
from keykin.core.routes import forms
from keykin.core.routes.api import MAX_BODY_BYTES
from keykin.core.routes.forms import ROWS_A_PAGE
from keykin.core.routes.pages import login_secret, render
from keykin.text.keywords import fold
from keykin.workspace.basket import Fields, inherited_negatives, open_group, save_group
from keykin.workspace.builds import is_building
from keykin.workspace.routes import client_page, section
from keykin.workspace.store import GroupResults, GroupRow, read_group_results, read_group_rows

pages = section("groups")

_FIGURES = GroupResults._fields[:4]
# An id is two names.
_LONGEST_ID = 2000
_ADDRESS = re.compile(r"(https?://\S+)|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:/\S*)?", re.IGNORECASE)


class Listed(NamedTuple):
    row: GroupRow
    place: AdGroup
    keywords: int
    results: GroupResults | None


@pages.get("/")
@client_page()
def groups(backend: Backend, client: str) -> ResponseReturnValue:
    search, number = fold(forms.text("search")), forms.page_number()
    column, descending = forms.order(("name", "keywords", *_FIGURES), "name")
    with backend.store.catalogue.read() as connection:
        rows, places = read_group_rows(connection, client), stored_ad_groups(connection, client)
        total = len(rows)
        if search:
            rows = [
                row
                for row in rows
                if search in row.keywords or search in fold(f"{places[row.id].as_id()}\n{row.title}")
            ]
        # Adding up every group's figures takes a while, so it is done only to sort by them.
        results = read_group_results(connection, client) if column in _FIGURES else {}
        keys: dict[str, Callable[[GroupRow], str | float]] = {
            "name": lambda row: places[row.id].as_id().casefold(),
            "keywords": _count_keywords,
        }
        rows.sort(key=keys.get(column, lambda row: getattr(results.get(row.id), column, 0) or 0), reverse=descending)
        shown = rows[(number - 1) * ROWS_A_PAGE : number * ROWS_A_PAGE]
        results = results or read_group_results(connection, client, [row.id for row in shown])
    return render(
        "groups",
        total=total,
        found=len(rows),
        groups=[Listed(row, places[row.id], _count_keywords(row), results.get(row.id)) for row in shown],
        order=(column, descending),
        page=number,
        more=len(rows) > number * ROWS_A_PAGE,
        building=is_building(backend.settings),
    )


def _count_keywords(row: GroupRow) -> int:
    return row.keywords.count("\n") + 1 if row.keywords else 0


@pages.route("/group", methods=["GET", "POST"])
@client_page()
def editor(backend: Backend, client: str) -> ResponseReturnValue:
    return edit(backend, client, panel_pass(backend.store, login_secret(), client))


def edit(backend: Backend, client: str, panel_token: str) -> ResponseReturnValue:
    """The group that `ad` names, or a new one, which may be given a `campaign`, and in `start` a headline or URL."""
    store, ad_id, saved = backend.store, forms.text("ad", _LONGEST_ID), None
    if flask.request.method == "POST":
        text = forms.text("headline", MAX_TITLE), forms.text("description", MAX_TEXT), forms.text("url", MAX_TEXT)
        before, after = (
            Fields(*(forms.text(prefix + name, MAX_BODY_BYTES) for name in Fields._fields)) for prefix in ("old_", "")
        )
        place = AdGroup(forms.text("campaign"), forms.text("group"))
        saved = save_group(store, AdChange(ad_id, client, None, *text), place, before, after)
        ad_id = saved.ad
    start = forms.text("start", MAX_TITLE)
    address = _ADDRESS.fullmatch(start)
    with store.catalogue.read() as connection:
        campaigns = {place.campaign for place in stored_ad_groups(connection, client).values()}
        campaigns.update(stored_campaigns(connection, client)[client])
        results = read_group_results(connection, client, [ad_id]).get(ad_id)
    group, named = (
        open_group(store, client, ad_id) if ad_id else None,
        sorted(filter(None, campaigns), key=str.casefold),
    )
    usual = "Spring campaign" if flask.g.get("in_demo") else named[0] if len(named) == 1 else ""
    campaign = group.place.campaign if group else forms.text("campaign") or usual
    return render(
        "editor",
        group=group,
        campaign=campaign,
        inherited=inherited_negatives(store, client, campaign),
        results=results,
        headline="" if address else start,
        url=(address[1] or f"https://{start}") if address else "",
        campaigns=named,
        saved=saved,
        panel_token=panel_token,
    )
