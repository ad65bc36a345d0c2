"""Access tokens. Only a digest is stored, so a copy of the database lets nobody in."""

import hashlib
import secrets
import time
from typing import NamedTuple

import sqlalchemy as sa

from keykin.errors import NotFoundError
from keykin.records import Role
from keykin.store.database import TRAFFIC, RowKey, Store

tokens = sa.Table(
    "tokens",
    TRAFFIC,
    sa.Column("key", RowKey, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("advertiser", sa.Text, nullable=False),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("expires", sa.Double),
    sa.Column("revoked", sa.Double),
    sqlite_autoincrement=True,
)


class Token(NamedTuple):
    key: int
    role: Role
    advertiser: str
    created: float
    expires: float | None
    revoked: float | None

    @property
    def is_staff(self) -> bool:
        return self.role != "advertiser"

    @property
    def is_valid(self) -> bool:
        return self.revoked is None and (self.expires is None or time.time() < self.expires)


_TOKENS = sa.select(*tokens.c[Token._fields])


def add_token(store: Store, role: Role, advertiser: str, expires: float | None = None) -> str:
    """The new token's secret, which cannot be read again."""
    secret, now = f"kk_{secrets.token_urlsafe(32)}", time.time()
    row = {"digest": digest_of(secret), "role": role, "advertiser": advertiser, "created": now, "expires": expires}
    with store.traffic.write() as connection:
        connection.execute(tokens.delete().where(tokens.c.expires < now))
        connection.execute(tokens.insert(), row)
    return secret


def find_token(store: Store, secret: str) -> Token | None:
    with store.traffic.read() as connection:
        row = connection.execute(_TOKENS.where(tokens.c.digest == digest_of(secret))).first()
    return Token(*row) if row else None


def list_tokens(store: Store) -> list[Token]:
    with store.traffic.read() as connection:
        return [Token(*row) for row in connection.execute(_TOKENS.order_by(tokens.c.key))]


def revoke_token(store: Store, key: int) -> None:
    revoked = sa.func.coalesce(tokens.c.revoked, time.time())
    with store.traffic.write() as connection:
        if not connection.execute(tokens.update().where(tokens.c.key == key).values(revoked=revoked)).rowcount:
            raise NotFoundError(f"There is no token {key}. `keykin token list` shows their numbers.")


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
