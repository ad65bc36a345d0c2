"""One advertiser's campaigns and results, put straight into the store."""

from datetime import date

from keykin.ads.store.ads import StoredCampaign, changing, save_campaigns
from keykin.ads.store.performance import Figures, save_performance
from keykin.ads.store.queries import SearchTerm, save_search_terms
from keykin.core.records import Campaign

ALL_TIME = date.min, date.max


def store_campaign(backend, name, negatives=(), lists=(), **about):
    with changing(backend.store) as connection:
        save_campaigns(connection, "acme", [StoredCampaign(Campaign(name, **about), list(negatives), list(lists))])


def store_terms(backend, *rows, advertiser="acme", period=ALL_TIME, **more):
    """Each row: ad, term, impressions, clicks, and optionally cost and conversions."""
    with changing(backend.store) as connection:
        save_search_terms(connection, (SearchTerm(advertiser, *row[:2], *period, *row[2:], **more) for row in rows))


def store_keyword_figures(backend, *rows):
    """Each row: ad, keyword, impressions, clicks, and optionally cost and conversions."""
    with changing(backend.store) as connection:
        save_performance(connection, [Figures("acme", *row[:2], *ALL_TIME, *row[2:]) for row in rows])
