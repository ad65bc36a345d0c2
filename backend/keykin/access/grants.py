"""What an operator grants and forbids: tokens, logins and the block list."""

import math
import secrets
import time
from functools import lru_cache

from keykin.access.store import (
    add_login,
    add_token,
    block,
    find_token,
    has_named_advertisers,
    list_tokens,
    read_blocked,
    remove_login,
    token_of_login,
    unblock,
)
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import DEFAULT_ADVERTISER, Role, Token
from keykin.core.store.database import Store
from keykin.text.keywords import fault, parse

LOGIN_SECONDS = 12 * 3600


def create_token(store: Store, role: Role, advertiser: str | None, seconds: float | None = None) -> str:
    """A support or admin token sees suggestions as `advertiser` would."""
    if role == "advertiser" and not advertiser and _has_several_accounts(store):
        raise KeykinError(
            "There are named advertisers here, so say whose token this is with --advertiser NAME. "
            "Tokens without a name would all see each other's keywords."
        )
    if seconds and math.isnan(seconds):
        raise KeykinError("A token's lifetime must be a number.")
    return add_token(store, role, advertiser or DEFAULT_ADVERTISER, seconds and time.time() + seconds)


def token_number(store: Store, number_or_secret: str) -> int:
    if number_or_secret.isdecimal() and len(number_or_secret) < 10:
        return int(number_or_secret)
    if token := find_token(store, number_or_secret):
        return token.key
    raise KeykinError("That is neither a token's number nor a token of this home. See `keykin token list`.")


def block_phrases(store: Store, typed: list[str]) -> None:
    block(store, _phrases(typed))


def unblock_phrases(store: Store, typed: list[str]) -> int:
    return unblock(store, _phrases(typed))


def _phrases(typed: list[str]) -> list[str]:
    phrases = [parse(text).text for text in typed]
    for text, phrase in zip(typed, phrases, strict=True):
        if why := fault(phrase):
            raise KeykinError(f"The phrase {text[:80]!r} {why}.")
    return phrases


def _has_several_accounts(store: Store) -> bool:
    return has_named_advertisers(store) or any(token.advertiser != DEFAULT_ADVERTISER for token in list_tokens(store))


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def sign_in(store: Store, token_secret: str) -> str:
    """The new login's secret."""
    token = find_token(store, token_secret.strip())
    if token is None or not token.is_valid:
        raise KeykinError("That token is not valid. It may have expired or been revoked.")
    if not token.is_staff:
        raise KeykinError("That is an advertiser's token. The console needs a support or admin token.")
    secret = new_secret()
    add_login(store, secret, token, time.time() + LOGIN_SECONDS)
    return secret


def signed_in(backend: Backend, secret: str) -> Token | None:
    """Read afresh each time, so that revoking a token ends its logins at once."""
    token = token_of_login(backend.store, secret)
    return token if token and token.is_valid else None


def sign_out(store: Store, secret: str) -> None:
    remove_login(store, secret)


def valid_token(backend: Backend, secret: str) -> Token | None:
    token = backend.part(_Recent).token(secret, int(time.monotonic()))
    return token if token and token.is_valid else None


def blocked_phrases(backend: Backend) -> frozenset[str]:
    return backend.part(_Recent).blocked(int(time.monotonic()))


def min_advertisers(backend: Backend) -> int:
    """How many advertisers must use a keyword before others see it."""
    return backend.settings.min_advertisers


class _Recent:
    """Every round needs its token and the block list, so each is read at most once a second."""

    def __init__(self, backend: Backend) -> None:
        self.token = lru_cache(1024)(lambda secret, _second: find_token(backend.store, secret))
        self.blocked = lru_cache(1)(lambda _second: read_blocked(backend.store))
