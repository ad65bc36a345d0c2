"""One process's handle on Keykin's state: the store, the cache and the current model."""

import threading
import time
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from keykin.cache import Cache
from keykin.settings import Settings
from keykin.store.blocked import read_blocked
from keykin.store.database import Store
from keykin.store.tokens import Token, find_token

if TYPE_CHECKING:
    from keykin.suggest.model import ModelFolder
    from keykin.suggest.suggester import Suggester

Part = TypeVar("Part")


class Backend:
    """Safe to share between threads. Tokens and the block list are at most a second old."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.cache = Cache(settings.redis_url)
        self._loading = threading.RLock()
        self._suggester: Suggester | None = None
        self._parts: dict[object, Any] = {}
        self._token_at = lru_cache(1024)(lambda secret, _second: find_token(self.store, secret))
        self._blocked_at = lru_cache(1)(lambda _second: read_blocked(self.store))

    @cached_property
    def models(self) -> "ModelFolder":
        from keykin.suggest.model import ModelFolder

        return ModelFolder(self.settings.home / "models")

    def suggester(self) -> "Suggester | None":
        """For the newest model, or None before the first build."""
        loaded = self._suggester
        if self.models.current_version() != (loaded and loaded.info.version):
            from keykin.suggest.suggester import Suggester

            model = self.models.open_current()
            loaded = self._suggester = model and Suggester(model, self.cache, self.settings.min_advertisers)
        return loaded

    def token(self, secret: str) -> Token | None:
        token = self._token_at(secret, int(time.monotonic()))
        return token if token and token.is_valid else None

    def blocked(self) -> frozenset[str]:
        return self._blocked_at(int(time.monotonic()))

    def part(self, make: "Callable[[Backend], Part]") -> Part:
        """The one instance of something costly that a job keeps between calls, made on first use."""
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
