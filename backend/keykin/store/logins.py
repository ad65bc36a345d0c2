"""Logins to the console. They are rows, so every worker and host knows them without a shared secret."""

import time

import sqlalchemy as sa

from keykin.store.database import TRAFFIC, Store
from keykin.store.tokens import Token, tokens

logins = sa.Table(
    "logins",
    TRAFFIC,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("token", sa.BigInteger, nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)


def add_login(store: Store, digest: str, token: Token, expires: float) -> None:
    with store.traffic.write() as connection:
        connection.execute(logins.delete().where(logins.c.expires < time.time()))
        connection.execute(logins.insert(), {"digest": digest, "token": token.key, "expires": expires})


def token_of_login(store: Store, digest: str) -> Token | None:
    query = sa.select(*tokens.c[Token._fields]).join(logins, logins.c.token == tokens.c.key)
    with store.traffic.read() as connection:
        row = connection.execute(query.where(logins.c.digest == digest, logins.c.expires > time.time())).first()
    return row and Token(*row)


def remove_login(store: Store, digest: str) -> None:
    with store.traffic.write() as connection:
        connection.execute(logins.delete().where(logins.c.digest == digest))
