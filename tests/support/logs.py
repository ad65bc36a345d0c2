"""Publishing sessions whose lists a test chooses, and their performance data."""

from datetime import date

from keykin.access.grants import create_token
from keykin.ads.store.ads import changing
from keykin.ads.store.performance import Figures, save_performance
from keykin.ads.store.publications import publications
from keykin.app import create_app
from keykin.sessions.store.experiments import experiments
from keykin.sessions.store.log import Round, add_round, events, find_session, rounds, sessions
from support.product import Session

DAY = 86_400


def let_pass(store, days):
    """Make the whole log that much older."""
    times = sessions.c.opened, rounds.c.time, events.c.time, publications.c.time, *experiments.c["started", "stopped"]
    with store.traffic.write() as connection:
        for column in times:
            connection.execute(column.table.update().values({column: column - days * DAY}))


class Editors:
    def __init__(self, backend):
        self.store, self._client = backend.store, create_app(backend).test_client()

    def open(self, advertiser="ann", method=None, role="advertiser", initial=()):
        """`method` overrules the draw."""
        edit = Edit(self._client, create_token(self.store, role, advertiser), keywords=initial)
        edit.store = self.store
        if method:
            with self.store.traffic.write() as connection:
                connection.execute(sessions.update().filter_by(id=edit.id).values(method=method))
        return edit

    def figures(self, advertiser, ad, by_keyword, first_day=date.min, last_day=date.max):
        """`by_keyword` holds impressions, clicks and perhaps cost."""
        rows = [Figures(advertiser, ad, keyword, first_day, last_day, *row) for keyword, row in by_keyword.items()]
        with changing(self.store) as connection:
            save_performance(connection, rows)


class Edit(Session):
    """Everything but the lists goes through the API."""

    iteration = 0

    def show(self, *suggestions, trigger="requested", keywords=(), sources=None):
        self.shown = list(suggestions)
        session = find_session(self.store, self.id)
        self.iteration = add_round(
            self.store, session, Round(None, trigger, list(keywords), self.shown, sources=sources)
        )
        return self

    def accept(self, *keywords):
        for keyword in keywords:
            self.log("accepted", keyword, self.iteration, self.shown.index(keyword) + 1)
        return self

    def type(self, *keywords):
        for keyword in keywords:
            self.log("typed", keyword, self.iteration)
        return self

    def rewrite(self, kind, rare, keyword):
        self.log(kind, keyword, self.iteration, 1, source="rewrite", original=rare)
        return self


def fillers(count):
    return [f"filler {number}" for number in range(count)]
