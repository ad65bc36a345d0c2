"""Signing in to the console. The browser keeps a random secret of its own, and never the token."""

import secrets
import time

from keykin.errors import KeykinError
from keykin.store.database import Store
from keykin.store.logins import add_login, remove_login, token_of_login
from keykin.store.tokens import Token, find_token

LOGIN_SECONDS = 12 * 3600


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


def signed_in(store: Store, secret: str) -> Token | None:
    """Read afresh each time, so that revoking a token ends its logins at once."""
    token = token_of_login(store, secret)
    return token if token and token.is_valid else None


def sign_out(store: Store, secret: str) -> None:
    remove_login(store, secret)
