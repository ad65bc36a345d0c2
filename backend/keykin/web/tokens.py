"""Who a token is, and short-lived tokens for the script-tag panel."""

import time
from typing import Annotated

import msgspec
from flask import Blueprint

from keykin.records import Name, Role
from keykin.services.access import create_token
from keykin.services.backend import Backend
from keykin.store.tokens import Token
from keykin.suggest.names import METHODS
from keykin.web.api import ADMIN, ANY_TOKEN, api

blueprint = Blueprint("tokens", __name__, url_prefix="/v1")


class Account(msgspec.Struct, omit_defaults=True):
    """`methods` are those that a support or admin token may force."""

    role: Role
    advertiser: str
    methods: list[str] | None = None


class TokenRequest(msgspec.Struct):
    advertiser: Name
    seconds: Annotated[int, msgspec.Meta(ge=1, le=24 * 3600)] = 3600


class NewToken(msgspec.Struct):
    """`expires` is in seconds since 1970."""

    token: str
    expires: int


@blueprint.get("/me")
@api(ANY_TOKEN)
def account(_backend: Backend, token: Token) -> Account:
    """Whose token this is."""
    return Account(token.role, token.advertiser, list(METHODS) if token.is_staff else None)


@blueprint.post("/tokens")
@api(ADMIN)
def short_lived_token(backend: Backend, body: TokenRequest) -> NewToken:
    """A short-lived advertiser token, for an editor's server to put in its page."""
    expires = int(time.time()) + body.seconds
    return NewToken(create_token(backend.store, "advertiser", body.advertiser, body.seconds), expires)
