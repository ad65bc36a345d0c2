"""The workspace's frame: whose it is, the admin's list of clients, and uploads."""

from collections.abc import Callable
from functools import partial, wraps

import flask
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from keykin.access.grants import SHARING
from keykin.access.store import advertiser_names, read_choice, save_choice
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, NotFoundError
from keykin.core.routes import forms
from keykin.core.routes.api import ADMIN, ANYONE, MAX_BODY_BYTES
from keykin.core.routes.forms import ROWS_A_PAGE
from keykin.core.routes.pages import View, go_to, page, problem_shown, render
from keykin.core.settings import Settings
from keykin.workspace import uploads
from keykin.workspace.builds import is_building, read_builds
from keykin.workspace.store import count_to_download

# Where the list of clients may lead.
_SECTIONS = "groups.groups", "workspace.upload", "changes.audit", "changes.basket"

# What a form adds to its files.
_FORM_BYTES = 1 << 16
_FIELDS = {
    "keyword": "Keyword",
    "group": "Ad group",
    "campaign": "Campaign",
    "match": "Match type",
    "negative": "Negative keyword",
    "query": "Search term",
    "count": "Searches",
    "impressions": "Impressions",
    "clicks": "Clicks",
    "cost": "Cost",
    "conversions": "Conversions",
    "title": "Headline",
    "description": "Description",
    "url": "Final URL",
}
_ENCODINGS = (
    "utf-8",
    "utf-16",
    *(f"windows-{page}" for page in range(1250, 1259)),
    "shift_jis",
    "gb18030",
    "big5",
    "euc-kr",
)


def section(name: str) -> flask.Blueprint:
    """An admin's client is in every address and never in the login, so two tabs cannot mix up two clients."""
    blueprint = flask.Blueprint(name, __name__, url_prefix="/workspace", template_folder="templates")

    @blueprint.url_defaults
    def name_client(endpoint: str, values: dict[str, object]) -> None:
        if "client_in_links" in flask.g and not endpoint.endswith((".file", ".clients")):
            values.setdefault("client", flask.g.client)

    return blueprint


def work_for(backend: Backend, client: str) -> None:
    flask.g.client, flask.g.to_download = client, partial(count_to_download, backend.store, client)
    if flask.g.token.is_staff or "in_demo" in flask.g:
        flask.g.client_in_links = True


def client_page(max_bytes: int = MAX_BODY_BYTES) -> Callable[[View], View]:
    """Give the view `backend` and `client`: an advertiser's own name, or the one that an admin has chosen."""

    def decorate(view: View) -> View:
        @wraps(view)
        def handle(backend: Backend) -> ResponseReturnValue:
            token, client = flask.g.token, forms.text("client")
            if not token.is_staff:
                if client not in ("", token.advertiser):
                    raise NotFoundError("There is no such page.")
                client = token.advertiser
            elif not client:
                names, view_name = advertiser_names(backend.store), str(flask.request.endpoint).removeprefix("console.")
                if len(names) != 1 or flask.request.method == "POST":
                    return go_to("workspace.clients", to=view_name if view_name in _SECTIONS[1:] else None)
                client = names[0]
            work_for(backend, client)
            return view(backend, client)

        return page(("advertiser", "admin"), max_bytes)(handle)

    return decorate


pages = section("workspace")


@pages.get("/static/<name>")
@page(ANYONE)
def file(_backend: Backend, name: str) -> flask.Response:
    return flask.send_from_directory(f"{pages.root_path}/static", name)


@pages.route("/clients", methods=["GET", "POST"])
@page(ADMIN)
def clients(backend: Backend) -> ResponseReturnValue:
    store, number, search = backend.store, forms.page_number(), forms.text("search")
    if flask.request.method == "POST":
        save_choice(store, SHARING, forms.choice("sharing", ("yes", "no")) == "yes")
        return go_to("workspace.clients")
    names, sharing = advertiser_names(store), read_choice(store, SHARING)
    rest = [name for name in names if search.casefold() in name.casefold()][(number - 1) * ROWS_A_PAGE :]
    # An operator who has set the number has decided already.
    is_open = len(names) > 1 and backend.settings.min_advertisers == Settings().min_advertisers
    return render(
        "clients",
        to=forms.choice("to", _SECTIONS, _SECTIONS[0]),
        total=len(names),
        names=rest[:ROWS_A_PAGE],
        page=number,
        more=len(rest) > ROWS_A_PAGE,
        sharing=sharing,
        asks_about_sharing=is_open or sharing,
    )


@pages.route("/upload", methods=["GET", "POST"])
@client_page(uploads.MOST_BYTES + _FORM_BYTES)
def upload(backend: Backend, client: str) -> ResponseReturnValue:
    if flask.request.method == "POST":
        with problem_shown():
            _act_on_upload(backend, client)
            return go_to("workspace.upload")
    return render(
        "upload",
        upload=uploads.current_upload(backend, client),
        most_bytes=uploads.MOST_BYTES,
        # In this order: an upload asks for its build before it ends.
        building=is_building(backend.settings),
        builds=read_builds(backend.settings),
        fields=_FIELDS,
        encodings=_ENCODINGS,
    )


def _act_on_upload(backend: Backend, client: str) -> None:
    action = forms.choice("do", ("send", "read", "import", "discard"), "send")
    if action == "send":
        sent = flask.request.files.getlist("files")
        return uploads.receive(backend, client, [(file.filename, file.stream) for file in sent if file.filename])
    last = uploads.current_upload(backend, client)
    if last is None or last.job.id != forms.text("job"):
        raise KeykinError("This upload has changed since you opened the page. Here it is as it stands.")
    if action == "discard":
        return uploads.discard(backend, client)
    if last.request.confirmed and last.outcome and not last.outcome.refusal:
        raise KeykinError("These files have been imported already.")
    choices = last.request.choices if action == "import" else _choices(client)
    return uploads.read(backend, client, replace(last.request, choices=choices, confirmed=action == "import"))


def _choices(client: str) -> uploads.Choices:
    group, negatives = forms.text("ad"), forms.was_sent("negatives")
    values = {"ad": group, "is_negative": "yes" * negatives, "level": "account" * (negatives and not group)}
    first, last = forms.day("first"), forms.day("last")
    if (first or last) and not (first and last and first <= last):
        raise KeykinError("Give both days, the earlier one first.")
    return uploads.Choices(
        columns={field: column for field in _FIELDS if (column := forms.text(f"column_{field}"))},
        decimal=forms.choice("decimal", ("", ".", ",")) or None,
        day_first={"yes": True, "no": False}.get(forms.choice("day_first", ("", "yes", "no"))),
        encoding=forms.choice("encoding", ("", *_ENCODINGS)) or None,
        values={field: value for field, value in values.items() if value},
        renamed={name: client} if (name := forms.text("renamed")) else {},
        period=(first, last) if first and last else None,
        replace=forms.was_sent("replace"),
    )
