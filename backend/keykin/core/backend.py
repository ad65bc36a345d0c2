"""One process's handle on Keykin's state: its settings, the store, the cache, and what subjects keep between calls."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from keykin.core.cache import Cache
from keykin.core.settings import Settings
from keykin.core.store.database import Store

Part = TypeVar("Part")

# True on a thread that is answering a request. Other requests need that thread, so it must wait for nothing slow.
in_request = ContextVar("in_request", default=False)


class Backend:
    """Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.cache = Cache(settings.redis_url)
        self._loading = threading.RLock()
        self._parts: dict[object, Any] = {}

    def part(self, make: "Callable[[Backend], Part]") -> Part:
        """The one instance of something that a subject keeps between calls, made on first use."""
        if make not in self._parts:
            with self._loading:
                if make not in self._parts:
                    self._parts[make] = make(self)
        made: Part = self._parts[make]
        return made

    def close(self) -> None:
        for made in self._parts.values():
            if hasattr(made, "close"):
                made.close()
        self.cache.close()
        self.store.close()
