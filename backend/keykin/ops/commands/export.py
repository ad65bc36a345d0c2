"""`keykin export`."""

import click

from keykin.core.commands import NAME, example, open_backend, print_json, timestamp


@click.group(epilog=example("keykin export ads > ads.jsonl"))
def export() -> None:
    """Write ads or events to standard output as JSON Lines."""


@export.command(epilog=example("keykin export ads --advertiser acme > ads.jsonl"))
@click.option("--advertiser", type=NAME, help="Only this advertiser's ads.")
def ads(advertiser: str | None) -> None:
    """Imported and published ads, in the form that `keykin import ads` reads."""
    from keykin.ads.store.ads import read_ads

    print_json(read_ads(open_backend().store, advertiser))


@export.command(epilog=example("keykin export events > events.jsonl"))
def events() -> None:
    """Every logged event, in order of arrival. Those of support staff have "test": true."""
    from keykin.sessions.store.log import read_events

    about_session = "session", "advertiser", "method", "experiment", "test"
    names = *about_session, "type", "keyword", "iteration", "rank", "source", "original", "mismatch"
    rows = read_events(open_backend().store)
    print_json(dict(zip(names, row, strict=False), time=timestamp(row[-1])) for row in rows)
