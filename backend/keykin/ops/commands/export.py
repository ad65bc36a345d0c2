"""`keykin export`."""

import click
import msgspec

from keykin.core.commands import NAME, example, open_backend, print_json, timestamp

_advertiser_option = click.option("--advertiser", type=NAME, help="Only this advertiser's.")


@click.group(epilog=example("keykin export ads > ads.jsonl"))
def export() -> None:
    """Write ads, their results, queries, documents or events to standard output as JSON Lines."""


@export.command(epilog=example("keykin export ads --advertiser acme > ads.jsonl"))
@_advertiser_option
def ads(advertiser: str | None) -> None:
    """Imported and published ads, in the form that `keykin import ads` reads."""
    from keykin.ads.store.ads import read_ads

    print_json(read_ads(open_backend().store, advertiser))


@export.command(epilog=example("keykin export performance --advertiser acme > performance.jsonl"))
@_advertiser_option
def performance(advertiser: str | None) -> None:
    """Each keyword's figures, summed over its periods. An empty keyword stands for the whole ad."""
    from keykin.ads.store.performance import read_totals

    print_json(row._asdict() for row in read_totals(open_backend().store, advertiser))


@export.command(epilog=example("keykin export queries --advertiser acme > queries.jsonl"))
@_advertiser_option
def queries(advertiser: str | None) -> None:
    """Queries, search terms and estimates. A public one has no advertiser, and an unknown count is null."""
    from keykin.ads.store.queries import read_query_counts

    rows = read_query_counts(open_backend().store, advertiser)
    print_json({"query": text, "count": count} | _owned_by(owner) for owner, text, count in rows)


@export.command(epilog=example("keykin export documents --advertiser acme > documents.jsonl"))
@_advertiser_option
def documents(advertiser: str | None) -> None:
    """Documents with their product codes, in the form that `keykin import documents` reads."""
    from keykin.ads.store.documents import read_documents

    rows = read_documents(open_backend().store, advertiser)
    print_json(msgspec.structs.asdict(document) | _owned_by(owner) for owner, document in rows)


def _owned_by(owner: str) -> dict[str, str]:
    return {"advertiser": owner} if owner else {}


@export.command(epilog=example("keykin export events > events.jsonl"))
def events() -> None:
    """Every logged event, in order of arrival. Those of support staff have "test": true."""
    from keykin.sessions.store.log import read_events

    about_session = "session", "advertiser", "method", "experiment", "test"
    names = *about_session, "type", "keyword", "iteration", "rank", "source", "original", "mismatch"
    rows = read_events(open_backend().store)
    print_json(dict(zip(names, row, strict=False), time=timestamp(row[-1])) for row in rows)
