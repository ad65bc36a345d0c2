"""The state of each part: in brief for `/health`, and with advice for `keykin doctor`."""

import shutil
import time
from collections.abc import Iterator, Sized
from importlib import import_module
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec
import platformdirs

from keykin.access.store import list_tokens, read_blocked
from keykin.ads.store.ads import count_ads_with_keywords
from keykin.ads.store.documents import has_documents
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError, UnavailableError
from keykin.core.records import METHODS
from keykin.core.settings import RewriteSettings, can_write_in, from_environment, is_read_only
from keykin.ops.server import find_redis
from keykin.ops.store import count_rows
from keykin.outside.completions import Completions, RelatedSearches
from keykin.outside.language_model import LanguageModel, describe
from keykin.outside.web_search import WebSearch
from keykin.suggest.model import model_folder
from keykin.suggest.suggester import current_suggester
from keykin.text.encoder import Encoder
from keykin.workspace.store import has_data_to_build

_FULL_DISK_BYTES, _LOW_DISK_BYTES = 1 << 20, 1 << 30
_STALE_DAYS = 30
# What outside services are tried with, in place of anyone's keyword.
_TRIAL = "running shoes"


class ModelState(msgspec.Struct):
    version: str
    built: float
    methods: list[str]


class Health(msgspec.Struct):
    """`status` is `degraded` without a model or while the cache is down, and `down` if the log cannot be kept."""

    status: Literal["ok", "degraded", "down"]
    model: ModelState | None
    database: Literal["ok", "full", "down"]
    cache: Literal["ok", "down", "off"]


def health(backend: Backend) -> Health:
    """Open to anyone, so it holds no counts of ads or keywords."""
    try:
        suggester = current_suggester(backend)
    except UnavailableError:
        suggester = None
    model = ModelState(suggester.info.version, suggester.info.built, suggester.info.methods) if suggester else None
    cache = backend.cache.state()
    try:
        read_blocked(backend.store)
    except UnavailableError:
        return Health("down", model, "down", cache)
    if backend.store.traffic.file and not shutil.disk_usage(backend.settings.home).free:
        return Health("down", model, "full", cache)
    return Health("ok" if model and cache != "down" else "degraded", model, "ok", cache)


class Finding(NamedTuple):
    """`fix` stops suggestions from working; `note` only limits something."""

    state: Literal["ok", "note", "fix"]
    message: str


def check_up(backend: Backend) -> Iterator[tuple[str, Finding]]:
    own = home, files, database, model, encoder, cache, tokens, origins, rewriting
    for check in *own, search, pages, completions, related, llm:
        try:
            yield check.__name__, check(backend)
        except KeykinError as error:
            yield check.__name__, Finding("fix", str(error))


def home(backend: Backend) -> Finding:
    folder = backend.settings.home
    free = shutil.disk_usage(folder).free
    if is_read_only(models := model_folder(backend).path) or is_read_only(models / ".lock"):
        return Finding("fix", f"Cannot write in {models}, so builds fail. Make this user the owner of all in it.")
    if free < _FULL_DISK_BYTES:
        return Finding("fix", f"The disk of {folder} is full. `keykin archive` and `keykin erase` still make room.")
    if free < _LOW_DISK_BYTES:
        return Finding("note", f"{folder} has only {free >> 20} MB free. A build needs room for a second model.")
    return Finding("ok", f"{folder}, {free >> 30} GB free.")


def files(_backend: Backend) -> Finding:
    """Where compiled code and prepared arrays are kept."""
    folder = platformdirs.user_cache_path("keykin")
    if not can_write_in(folder):
        return Finding("fix", f"Cannot write in {folder}. Make this user its owner, or set XDG_CACHE_HOME.")
    try:
        import_module("keykin.suggest.graph.kernel")
    except RuntimeError:
        return Finding("fix", "Numba has nowhere to keep compiled code. Set NUMBA_CACHE_DIR to a writable folder.")
    return Finding("ok", f"Prepared files are kept in {folder}.")


def database(backend: Backend) -> Finding:
    kind = "PostgreSQL" if backend.settings.database_url else "SQLite"
    if ads := count_rows(backend.store)["ads"]:
        return Finding("ok", f"{kind}, {ads:,} ads.")
    return Finding("note", f"{kind}, no ads. Run `keykin import ads FILE`.")


def model(backend: Backend) -> Finding:
    suggester = current_suggester(backend)
    if suggester is None:
        advice = "Run `keykin build`." if has_data_to_build(backend.store) else "Import ads to get more."
        return Finding("note", f"No model yet, so ideas come from each ad's own words. {advice}")
    info, wanted = suggester.info, backend.settings.min_advertisers
    if missing := [method for method in METHODS if method not in info.methods]:
        return Finding("note", f"The model lacks {' and '.join(missing)}. Run `keykin build` with no --only.")
    if info.min_advertisers != wanted:
        return Finding("note", f"Built for KEYKIN_MIN_ADVERTISERS={info.min_advertisers}. Run `keykin build` again.")
    if (added := count_ads_with_keywords(backend.store) - info.ads) > 0:
        return Finding("note", f"Ads added since the last build: {added:,}. Run `keykin build`.")
    if (days := int(time.time() - info.built) // 86_400) > _STALE_DAYS:
        return Finding("note", f"The model is {days} days old. Schedule `keykin build`.")
    if info.ads and not info.shared_keywords:
        return Finding("note", f"No keyword is used by {wanted} named advertisers, so each sees only their own.")
    return Finding("ok", f"{info.version}, {info.keywords:,} keywords, {info.shared_keywords:,} shared.")


def encoder(_backend: Backend) -> Finding:
    name = from_environment(RewriteSettings).rewrite_encoder
    try:
        Encoder(name).encode(["ready"])
    except UnavailableError as error:
        return Finding("note", f"The encoder is missing, so suggestions work less well. {error}")
    return Finding("ok", f"{name}.")


def cache(backend: Backend) -> Finding:
    state = backend.cache.state()
    if state == "ok":
        return Finding("ok", "Redis answers at KEYKIN_REDIS_URL.")
    if state == "down":
        return Finding("fix", "Redis does not answer at KEYKIN_REDIS_URL. Start it, or unset that for a private one.")
    if program := find_redis():
        return Finding("ok", f"`keykin serve` starts a private {program}.")
    return Finding("note", "No Redis, so `keykin serve` runs uncached. Run `sudo apt-get install redis-server`.")


def tokens(backend: Backend) -> Finding:
    if valid := sum(token.is_valid for token in list_tokens(backend.store)):
        return Finding("ok", f"{valid:,} valid.")
    return Finding("note", "Nobody can connect. Run `keykin token create --role advertiser --advertiser NAME`.")


def origins(backend: Backend) -> Finding:
    for origin in backend.settings.origins:
        parts = urlsplit(origin.replace("[", "").replace("]", ""))
        if parts.scheme not in ("http", "https") or parts.path or "*" in origin:
            return Finding("fix", f"KEYKIN_ALLOWED_ORIGINS has {origin}. Write origins as https://ads.example.com.")
    return Finding("ok", ", ".join(backend.settings.origins) or "None allowed. Only the script-tag panel needs one.")


def rewriting(backend: Backend) -> Finding:
    settings = from_environment(RewriteSettings)
    if not settings.search_provider and not has_documents(backend.store):
        return Finding("note", "Nothing to rewrite from. Run `keykin import documents FILE`.")
    Encoder(settings.rewrite_encoder).encode(["ready"])
    return Finding("ok", f"From {settings.search_provider or 'imported documents'}, with {settings.rewrite_encoder}.")


def search(backend: Backend) -> Finding:
    settings = from_environment(RewriteSettings)
    if not settings.search_provider:
        return Finding("ok", "Off. KEYKIN_SEARCH_PROVIDER turns it on.")
    return _tried(WebSearch(settings, backend.cache).search(_TRIAL), "Its engines may all be suspended or turned off.")


def pages(backend: Backend) -> Finding:
    more = "".join(f", {entry}" for entry in backend.settings.fetchable)
    return Finding("ok", f"Landing pages are fetched on request from public addresses{more}.")


def completions(backend: Backend) -> Finding:
    if not backend.settings.completions_url:
        return Finding("ok", "Off. KEYKIN_COMPLETIONS_URL turns it on.")
    found = Completions(backend.settings, backend.cache).of(_TRIAL)
    return _tried(found, "If it is a SearXNG, set search.autocomplete in its settings.yml.")


def related(backend: Backend) -> Finding:
    if not backend.settings.related_url:
        return Finding("ok", "Off. KEYKIN_RELATED_URL turns it on.")
    found = RelatedSearches(backend.settings, backend.cache).of(_TRIAL)
    return _tried(found, "Turn on an engine that gives related searches.")


def llm(backend: Backend) -> Finding:
    if not backend.settings.llm_url:
        return Finding("ok", "Off. KEYKIN_LLM_URL and KEYKIN_LLM_MODEL turn it on.")
    found = LanguageModel(backend.settings, backend.cache).of(describe("", "", [_TRIAL]))
    return _tried(found, "Choose a model that follows instructions and answers without long reasoning.")


def _tried(found: Sized, advice: str) -> Finding:
    if len(found):
        return Finding("ok", f'It gave {len(found)} for "{_TRIAL}".')
    return Finding("fix", f'It answers, but gave nothing for "{_TRIAL}". {advice}')
