"""Search queries and how often each was searched for."""

from keykin.records import Query
from keykin.store.database import Store


def read_queries(store: Store) -> list[Query]:
    return []
