"""Read many rows as arrays.

The database joins each column into one text, which NumPy parses. Fetching the rows one by one is slower.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from keykin.experiment.log import Integers, KeywordsOf, Numbering
from keykin.store.bulk import batches

_CHUNK = 10_000


def joined(column: sa.ColumnElement[Any], separator: str = "\n") -> sa.ColumnElement[str]:
    """NULLs are left out. A query's aggregates see its rows in one order, so its columns line up."""
    text = column if isinstance(column.type, sa.Text) else sa.cast(column, sa.Text)
    return sa.func.coalesce(sa.func.aggregate_strings(text, separator), "")


def flag(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[int]:
    return sa.case((condition, 1), else_=0)


def integers(lines: str) -> Integers:
    return np.fromstring(lines, np.int64, sep="\n")


def keywords_of(owners: Integers, lists: Sequence[str], numbering: Numbering) -> KeywordsOf:
    """Unpack one column of keywords for each owner. An empty column has none."""
    sizes = np.array([packed.count("\n") + 1 if packed else 0 for packed in lists], np.int64)
    numbers = [numbering.of("\n".join(chunk).split("\n")) for chunk in batches(filter(None, lists), _CHUNK)]
    return KeywordsOf(np.repeat(owners, sizes), np.concatenate([np.zeros(0, np.int64), *numbers]))
