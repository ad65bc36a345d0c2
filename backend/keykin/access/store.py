"""Tokens, logins and the block list. Of a secret only its digest is stored."""

import hashlib
import secrets
import time

import sqlalchemy as sa

from keykin.core.errors import NotFoundError
from keykin.core.records import DEFAULT_ADVERTISER, PUBLIC, Role, Token
from keykin.core.store.database import TRAFFIC, RowKey, Store, insert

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

logins = sa.Table(
    "logins",
    TRAFFIC,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("token", sa.BigInteger, nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)

# What the workspace's panel uses for a token: it acts for one advertiser, for as long as its login lasts.
passes = sa.Table(
    "passes",
    TRAFFIC,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("login", sa.Text, nullable=False),
    sa.Column("advertiser", sa.Text, nullable=False),
)

# An admin's answers to the console's questions.
choices = sa.Table(
    "choices", TRAFFIC, sa.Column("name", sa.Text, primary_key=True), sa.Column("chosen", sa.Boolean, nullable=False)
)

blocked = sa.Table("blocked", TRAFFIC, sa.Column("phrase", sa.Text, primary_key=True))


# A login with this for its token is the invitation to become the first admin.
NO_TOKEN = 0

_TOKENS = sa.select(*tokens.c[Token._fields])
_OWNERS = [
    sa.table(name, sa.column("advertiser")).c.advertiser
    for name in ("ads", "queries", "search_terms", "estimates", "documents")
]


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
    with store.reserve.released(), store.traffic.write() as connection:
        if not connection.execute(tokens.update().where(tokens.c.key == key).values(revoked=revoked)).rowcount:
            raise NotFoundError(f"There is no token {key}. See `keykin token list`.")


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add_login(store: Store, secret: str, token: int, expires: float) -> None:
    with store.traffic.write() as connection:
        connection.execute(logins.delete().where(logins.c.expires < time.time()))
        connection.execute(passes.delete().where(passes.c.login.not_in(sa.select(logins.c.digest))))
        connection.execute(logins.insert(), {"digest": digest_of(secret), "token": token, "expires": expires})


def token_of_login(store: Store, secret: str) -> Token | None:
    query = sa.select(*tokens.c[Token._fields]).join(logins, logins.c.token == tokens.c.key)
    query = query.where(logins.c.digest == digest_of(secret), logins.c.expires > time.time())
    with store.traffic.read() as connection:
        row = connection.execute(query).first()
    return Token(*row) if row else None


def remove_login(store: Store, secret: str) -> None:
    with store.traffic.write() as connection:
        connection.execute(logins.delete().where(logins.c.digest == digest_of(secret)))


def use_invitation(store: Store, secret: str) -> bool:
    """Whether it was good. Using one voids them all."""
    invitations = logins.c.token == NO_TOKEN
    good = sa.exists().where(invitations, logins.c.digest == digest_of(secret), logins.c.expires > time.time())
    with store.traffic.write(alone=True) as connection:
        return bool(connection.scalar(sa.select(good)) and connection.execute(logins.delete().where(invitations)))


def add_pass(store: Store, secret: str, login_secret: str, advertiser: str) -> None:
    row = {"digest": digest_of(secret), "login": digest_of(login_secret), "advertiser": advertiser}
    with store.traffic.write() as connection:
        connection.execute(insert(connection.dialect, passes).on_conflict_do_nothing(), row)


def token_of_pass(store: Store, secret: str) -> Token | None:
    """The token that signed in, narrowed to the pass's advertiser."""
    query = _TOKENS.add_columns(passes.c.advertiser).join(logins, logins.c.token == tokens.c.key)
    query = query.join(passes, passes.c.login == logins.c.digest)
    query = query.where(passes.c.digest == digest_of(secret), logins.c.expires > time.time())
    with store.traffic.read() as connection:
        row = connection.execute(query).first()
    return Token(*row[:-1])._replace(role="advertiser", advertiser=row[-1]) if row else None


def read_choice(store: Store, name: str) -> bool | None:
    with store.traffic.read() as connection:
        chosen: bool | None = connection.scalar(sa.select(choices.c.chosen).filter_by(name=name))
    return chosen


def save_choice(store: Store, name: str, chosen: bool) -> None:
    with store.traffic.write() as connection:
        statement = insert(connection.dialect, choices).values(name=name, chosen=chosen)
        connection.execute(statement.on_conflict_do_update(index_elements=["name"], set_={"chosen": chosen}))


def read_blocked(store: Store) -> frozenset[str]:
    with store.traffic.read() as connection:
        return frozenset(connection.scalars(sa.select(blocked.c.phrase)))


def block(store: Store, phrases: list[str]) -> None:
    with store.traffic.write() as connection:
        statement = insert(connection.dialect, blocked).on_conflict_do_nothing()
        connection.execute(statement, [{"phrase": phrase} for phrase in phrases])


def unblock(store: Store, phrases: list[str]) -> int:
    with store.traffic.write() as connection:
        return connection.execute(blocked.delete().where(blocked.c.phrase.in_(phrases))).rowcount


def has_named_advertisers(store: Store) -> bool:
    """Whether any ad, query or document belongs to someone other than `default`."""
    with store.catalogue.read() as connection:
        named = (sa.exists().where(owner.not_in([DEFAULT_ADVERTISER, PUBLIC])) for owner in _OWNERS)
        return bool(connection.scalar(sa.select(sa.or_(*named))))


def advertiser_names(store: Store, search: str = "") -> list[str]:
    """Everyone with data or an advertiser's token, and `search` in their name, in alphabetical order."""
    with store.traffic.read() as connection:
        names = set(connection.scalars(sa.select(tokens.c.advertiser).filter_by(role="advertiser", revoked=None)))
    with store.catalogue.read() as connection:
        names.update(connection.scalars(sa.union(*(sa.select(owner).distinct() for owner in _OWNERS))))
    return sorted((name for name in names - {PUBLIC} if search.casefold() in name.casefold()), key=str.casefold)


def has_ads(store: Store, advertiser: str) -> bool:
    owner = sa.table("ads", sa.column("advertiser")).c.advertiser
    with store.catalogue.read() as connection:
        return bool(connection.scalar(sa.select(sa.exists().where(owner == advertiser))))
