"""The state of the model, the database and the cache."""

import shutil
from typing import Literal

import msgspec

from keykin.errors import UnavailableError
from keykin.services.backend import Backend
from keykin.store.blocked import read_blocked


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
        suggester = backend.suggester()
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
