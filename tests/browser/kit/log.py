"""What the backend has stored since a test began."""

from typing import NamedTuple

import sqlalchemy as sa

from keykin.ads.store.publications import publications
from keykin.core.store.database import unpacked
from keykin.sessions.store.log import read_events, sessions


class Logged(NamedTuple):
    type: str
    keyword: str
    iteration: int
    rank: int | None = None


class Log:
    def __init__(self, store):
        self.store = store
        self.earlier_events = self.earlier_ads = 0
        self.earlier_events, self.earlier_ads = len(self.everything()), len(self.ads())

    def everything(self):
        return list(read_events(self.store))[self.earlier_events :]

    def rows(self):
        """Without `seen`, whose moment depends on painting."""
        return [row for row in self.everything() if row.type != "seen"]

    def seen(self):
        """The furthest rank seen, by iteration."""
        return {row.iteration: row.rank for row in self.everything() if row.type == "seen"}

    def events(self):
        return [Logged(row.type, row.keyword, row.iteration, row.rank) for row in self.rows()]

    def keywords(self, kind):
        return [event.keyword for event in self.events() if event.type == kind]

    def sessions(self):
        """For each event, the number of its publishing session in order of appearance."""
        ids = [row[0] for row in self.rows()]
        return [list(dict.fromkeys(ids)).index(session) for session in ids]

    def session_of(self, ad):
        with self.store.traffic.read() as connection:
            return connection.scalar(sa.select(sessions.c.id).where(sessions.c.key == ad["session"]))

    def ads(self):
        with self.store.traffic.read() as connection:
            rows = connection.execute(sa.select(publications).order_by(publications.c.time)).all()
        return [row._asdict() | {"keywords": unpacked(row.keywords)} for row in rows[self.earlier_ads :]]
