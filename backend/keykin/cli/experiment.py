"""`keykin experiment`."""

import click

from keykin.cli.common import NAME, example, open_backend, say
from keykin.store.experiments import add_experiment, stop_experiment


@click.group(epilog=example("keykin experiment start spring blend=50 legacy=50"))
def experiment() -> None:
    """Split publishing sessions between methods."""


@experiment.command(epilog=example("keykin experiment start spring blend=50 legacy=50"))
@click.argument("name", type=NAME)
@click.argument("shares", metavar="METHOD=WEIGHT...", nargs=-1, required=True)
@click.option("--by-advertiser", is_flag=True, help="Give all of an advertiser's publishing sessions one method.")
def start(name: str, shares: tuple[str, ...], by_advertiser: bool) -> None:
    """Split new publishing sessions between methods by weight."""
    weights = {method: float(weight) for method, _, weight in (share.partition("=") for share in shares)}
    add_experiment(open_backend().store, name, weights, by_advertiser)
    say(f"Started {name}.")


@experiment.command(epilog=example("keykin experiment stop"))
def stop() -> None:
    """End the running experiment. Open publishing sessions keep their method."""
    say(f"Stopped {stop_experiment(open_backend().store)}.")
