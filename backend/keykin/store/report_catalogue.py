"""What the catalogue knows of a report's ads."""

from collections.abc import Mapping

import numpy as np
import sqlalchemy as sa

from keykin.experiment.log import KeywordsOf, Log, Performance, totals
from keykin.store.ads import ads
from keykin.store.columns import integers, joined, keywords_of
from keykin.store.database import Store
from keykin.store.performance import WHOLE_AD, performance

# Cost travels in whole millionths, since a database is slow to write out fractions.
_MICROS = 1e6
_ADS_A_BATCH = 2000


def read_performance(store: Store, log: Log) -> Performance:
    columns = performance.c
    cost = sa.func.coalesce(sa.cast(sa.cast(sa.func.round(columns.cost * _MICROS), sa.BigInteger), sa.Text), "nan")
    figures = columns.keyword, columns.first_day, columns.impressions, columns.clicks, cost
    query = sa.select(columns.advertiser, columns.ad, sa.func.count(), *map(joined, figures))
    query = query.group_by(columns.advertiser, columns.ad).execution_options(yield_per=_ADS_A_BATCH)
    numbers = {name: number for number, name in enumerate(log.ads)}
    batches = [[np.zeros(0, np.int64)] * 6]
    with store.catalogue.read() as connection:
        for rows in connection.execute(query).partitions() if numbers else ():
            if wanted := [(numbers[name], *row[2:]) for row in rows if (name := row[:2]) in numbers]:
                ad, sizes, *texts = zip(*wanted, strict=True)
                keywords, days, impressions, clicks, costs = map("\n".join, texts)
                batches.append(
                    [
                        np.repeat(ad, sizes),
                        log.keywords.of(keywords.split("\n")),
                        integers(days.replace("-", "")),
                        integers(impressions),
                        integers(clicks),
                        np.fromstring(costs, sep="\n"),
                    ]
                )
    ad_number, keyword, day, shown, clicked, micros = map(np.concatenate, zip(*batches, strict=True))
    whole_ad = keyword == log.keywords.of([WHOLE_AD])[0]
    return Performance(ad_number, keyword, whole_ad, day, shown * 1.0, clicked * 1.0, micros / _MICROS)


def read_catalogued(store: Store, log: Log) -> KeywordsOf:
    """The stored keywords of each ad that the log only saw additions to, and so cannot tell the size of."""
    replaced = totals(log.publications.ad, len(log.ads), ~log.publications.partial)
    wanted: Mapping[tuple[str, str], int] = {log.ads[ad]: ad for ad in (replaced == 0).nonzero()[0].tolist()}
    found = {}
    if wanted:
        query = sa.select(ads.c.advertiser, ads.c.id, ads.c.keywords).execution_options(yield_per=_ADS_A_BATCH)
        with store.catalogue.read() as connection:
            rows = connection.execute(query)
            found = {
                wanted[advertiser, ad]: keywords for advertiser, ad, keywords in rows if (advertiser, ad) in wanted
            }
    return keywords_of(np.array(list(found), np.int64), list(found.values()), log.keywords)
