"""Logins to the console. They are rows, so every worker and host knows them without a shared secret."""

import time

import sqlalchemy as sa

from keykin.store.database import TRAFFIC, Store
from keykin.store.tokens import Token, digest_of, tokens

logins = sa.Table(
    "logins",
    TRAFFIC,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("token", sa.BigInteger, nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)


def add_login(store: Store, secret: str, token: Token, expires: float) -> None:
    with store.traffic.write() as connection:
        connection.execute(logins.delete().where(logins.c.expires < time.time()))
        connection.execute(logins.insert(), {"digest": digest_of(secret), "token": token.key, "expires": expires})


def token_of_login(store: Store, secret: str) -> Token | None:
    query = sa.select(*tokens.c[Token._fields]).join(logins, logins.c.token == tokens.c.key)
    query = query.where(logins.c.digest == digest_of(secret), logins.c.expires > time.time())
    with store.traffic.read() as connection:
        row = connection.execute(query).first()
    return Token(*row) if row else None


def remove_login(store: Store, secret: str) -> None:
    with store.traffic.write() as connection:
        connection.execute(logins.delete().where(logins.c.digest == digest_of(secret)))
