"""What an operator grants and forbids: tokens, logins and the block list."""

import hmac
import math
import re
import secrets
import time
from functools import lru_cache

from keykin.access.store import (
    NO_TOKEN,
    add_login,
    add_pass,
    add_token,
    block,
    find_token,
    has_named_advertisers,
    list_tokens,
    read_blocked,
    read_choice,
    remove_login,
    token_of_login,
    token_of_pass,
    unblock,
    use_invitation,
)
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import DEFAULT_ADVERTISER, Role, Token
from keykin.core.store.database import Store
from keykin.text.keywords import fault, parse

LOGIN_SECONDS = 12 * 3600
INVITATION_SECONDS = 24 * 3600
# The choice of an agency that owns all its accounts.
SHARING = "sharing"

# Not the comma of 1,000.
_SEPARATOR = re.compile(r"[;\t]|,(?!\d)|(?<!\d),")


def create_token(store: Store, role: Role, advertiser: str | None, seconds: float | None = None) -> str:
    """A support or admin token sees suggestions as `advertiser` would."""
    if role == "advertiser" and not advertiser and _has_several_accounts(store):
        raise KeykinError(
            "There are named advertisers here, so say whose token this is. "
            "Tokens without a name would all see each other's keywords. Add --advertiser NAME."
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


def block_phrases(store: Store, typed: list[str]) -> int:
    """Each text is a phrase, or a list of them."""
    phrases = _phrases(typed)
    block(store, phrases)
    return len(phrases)


def unblock_phrases(store: Store, typed: list[str]) -> int:
    unwanted = {*_phrases(typed), *map(_spelled, typed)}
    return unblock(store, [phrase for phrase in read_blocked(store) if _spelled(phrase) in unwanted])


def _phrases(typed: list[str]) -> list[str]:
    texts = [part for text in typed for part in [*filter(str.strip, _SEPARATOR.split(text))] or [text]]
    for text in texts:
        if why := fault(_spelled(text)):
            raise KeykinError(f"The phrase {text[:80]!r} {why}.")
    return list(dict.fromkeys(map(_spelled, texts)))


def _spelled(text: str) -> str:
    """Either apostrophe blocks both, so they make one entry."""
    return parse(text).text.replace("’", "'")


def _has_several_accounts(store: Store) -> bool:
    return has_named_advertisers(store) or any(token.advertiser != DEFAULT_ADVERTISER for token in list_tokens(store))


def sign_in(store: Store, token: Token) -> str:
    """The new login's secret."""
    secret = secrets.token_urlsafe(32)
    add_login(store, secret, token.key, time.time() + LOGIN_SECONDS)
    return secret


def invite_first_admin(store: Store) -> str | None:
    """The secret of a one-time link, if nobody has a token yet."""
    if list_tokens(store):
        return None
    secret = secrets.token_urlsafe(32)
    add_login(store, secret, NO_TOKEN, time.time() + INVITATION_SECONDS)
    return secret


def create_first_admin(store: Store, invitation: str) -> str:
    if any(token.role == "admin" for token in list_tokens(store)) or not use_invitation(store, invitation):
        raise KeykinError("This link has been used, or is more than a day old.")
    return create_token(store, "admin", None)


def panel_pass(store: Store, login_secret: str, advertiser: str) -> str:
    """The same for a login's every page, so that the panel's waiting events can leave from any of them."""
    secret = "kk_" + hmac.new(login_secret.encode(), advertiser.encode(), "sha256").hexdigest()
    if token_of_pass(store, secret) is None:
        add_pass(store, secret, login_secret, advertiser)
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
    return 1 if backend.part(_Recent).sharing(int(time.monotonic())) else backend.settings.min_advertisers


class _Recent:
    """Every round needs these, so each is read at most once a second."""

    def __init__(self, backend: Backend) -> None:
        store = backend.store
        self.token = lru_cache(1024)(lambda secret, _second: find_token(store, secret) or token_of_pass(store, secret))
        self.blocked = lru_cache(1)(lambda _second: read_blocked(store))
        self.sharing = lru_cache(1)(lambda _second: read_choice(store, SHARING))
