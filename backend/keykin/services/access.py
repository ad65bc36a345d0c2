"""What an operator grants and forbids: tokens and the block list."""

import math
import time

from keykin.errors import KeykinError
from keykin.keywords import fault, parse
from keykin.records import DEFAULT_ADVERTISER, Role
from keykin.store import blocked
from keykin.store.database import Store
from keykin.store.tokens import add_token, find_token, list_tokens
from keykin.store.totals import has_named_advertisers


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
    blocked.block(store, _phrases(typed))


def unblock_phrases(store: Store, typed: list[str]) -> int:
    return blocked.unblock(store, _phrases(typed))


def _phrases(typed: list[str]) -> list[str]:
    phrases = [parse(text).text for text in typed]
    for text, phrase in zip(typed, phrases, strict=True):
        if why := fault(phrase):
            raise KeykinError(f"The phrase {text[:80]!r} {why}.")
    return phrases


def _has_several_accounts(store: Store) -> bool:
    return has_named_advertisers(store) or any(token.advertiser != DEFAULT_ADVERTISER for token in list_tokens(store))
