"""The operator's block list: phrases that no suggestion may contain."""

import sqlalchemy as sa

from keykin.store.database import TRAFFIC, Store, insert

blocked = sa.Table("blocked", TRAFFIC, sa.Column("phrase", sa.Text, primary_key=True))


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
