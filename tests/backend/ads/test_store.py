from datetime import date

from keykin.ads.store.ads import changing
from keykin.ads.store.performance import Figures, Totals, read_totals, save_performance
from keykin.ads.store.queries import read_queries, save_queries
from keykin.core.records import Query

MAY, JUNE, JULY = (date(2026, month, 1) for month in (5, 6, 7))


def test_a_query_count_is_replaced_only_in_its_own_log(any_backend):
    with changing(any_backend.store) as connection:
        save_queries(connection, [("boots", 7), ("100% wool", 2)], None)
        save_queries(connection, [("boots", 3)], "acme")
        save_queries(connection, [("boots", 9)], None)
    assert read_queries(any_backend.store) == [
        Query("100% wool", 2, None),
        Query("boots", 9, None),
        Query("boots", 3, "acme"),
    ]


def test_totals_add_periods(any_backend):
    store = any_backend.store
    with changing(store) as connection:
        days = [(MAY, 0, 0.0), (JUNE, 5, 1.5), (JULY, 2, 0.25)]
        rows = [Figures("acme", "a", "boots", day, day, shown, shown // 2, cost) for day, shown, cost in days]
        save_performance(connection, [*rows, Figures("zeta", "a", "", date.min, date.max, 0, 0)])
    assert list(read_totals(store, "acme")) == [Totals("acme", "a", "boots", 7, 3, 1.75, None, None, "", MAY, JULY, 3)]
    assert sorted(read_totals(store, since=JULY)) == [
        Totals("acme", "a", "boots", 2, 1, 0.25, None, None, "", JULY, JULY, 1),
        Totals("zeta", "a", "", 0, 0, None),
    ]
