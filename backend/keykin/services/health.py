"""The state of the model, the database and the cache."""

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
    """`status` is `degraded` without a model or while the cache is down, and `down` without the database."""

    status: Literal["ok", "degraded", "down"]
    model: ModelState | None
    database: Literal["ok", "down"]
    cache: Literal["ok", "down", "off"]


def health(backend: Backend) -> Health:
    """Open to anyone, so it holds no counts of ads or keywords."""
    try:
        suggester = backend.suggester()
    except UnavailableError:
        suggester = None
    model = suggester and ModelState(suggester.info.version, suggester.info.built, suggester.info.methods)
    cache = backend.cache.state()
    try:
        read_blocked(backend.store)
    except UnavailableError:
        return Health("down", model, "down", cache)
    return Health("ok" if model and cache != "down" else "degraded", model, "ok", cache)
