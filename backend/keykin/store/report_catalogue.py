"""What the catalogue knows of a report's ads."""

from collections.abc import Mapping

import numpy as np
import sqlalchemy as sa

from keykin.experiment.log import KeywordsOf, Numbering, Performance
from keykin.store.ads import ads
from keykin.store.columns import integers, joined, keywords_of
from keykin.store.database import Store
from keykin.store.performance import WHOLE_AD, performance

# Cost travels in whole millionths, since a database is slow to write out fractions.
_MICROS = 1e6
_NO_COST = -(2**31)
_ADS_A_BATCH = 200

# The ads to read, by advertiser and id, each with the number that its rows will carry.
AdNumbers = Mapping[tuple[str, str], int]


def read_performance(store: Store, numbers: AdNumbers, numbering: Numbering) -> Performance:
    columns = performance.c
    # SQLite truncates and PostgreSQL rounds; with a quarter added, both land on the whole number.
    cost = sa.func.coalesce(sa.cast(columns.cost * _MICROS + 0.25, sa.BigInteger), _NO_COST)
    figures = columns.keyword, columns.first_day, columns.impressions, columns.clicks, cost
    query = sa.select(columns.advertiser, columns.ad, sa.func.count(), *map(joined, figures))
    query = query.group_by(columns.advertiser, columns.ad).execution_options(yield_per=_ADS_A_BATCH)
    batches = [[np.zeros(0, np.int64)] * 6]
    with store.catalogue.read() as connection:
        for rows in connection.execute(query).partitions() if numbers else ():
            if wanted := [(numbers[owner, ad], *rest) for owner, ad, *rest in rows if (owner, ad) in numbers]:
                ad, sizes, *texts = zip(*wanted, strict=True)
                keywords, days, impressions, clicks, costs = map("\n".join, texts)
                batches.append(
                    [
                        np.repeat(ad, sizes),
                        numbering.of(keywords.split("\n")),
                        integers(days.replace("-", "")),
                        integers(impressions),
                        integers(clicks),
                        integers(costs),
                    ]
                )
    ad_number, keyword, day, shown, clicked, micros = map(np.concatenate, zip(*batches, strict=True))
    whole_ad = keyword == numbering.of([WHOLE_AD])[0]
    amounts = np.where(micros == _NO_COST, np.nan, micros / _MICROS)
    return Performance(ad_number, keyword, whole_ad, day, shown * 1.0, clicked * 1.0, amounts)


def read_catalogued(store: Store, numbers: AdNumbers, numbering: Numbering) -> KeywordsOf:
    """The keywords that these ads have in the catalogue."""
    query = sa.select(ads.c.advertiser, ads.c.id, ads.c.keywords).execution_options(yield_per=_ADS_A_BATCH)
    with store.catalogue.read() as connection:
        rows = connection.execute(query) if numbers else ()
        found = {numbers[name]: row.keywords for row in rows if (name := (row.advertiser, row.id)) in numbers}
    return keywords_of(np.array(list(found), np.int64), list(found.values()), numbering)
