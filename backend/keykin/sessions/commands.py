"""`keykin experiment`."""

import click

from keykin.core.commands import example, json_option, open_backend, print_json, print_table, say, timestamp
from keykin.core.errors import KeykinError
from keykin.core.records import METHODS
from keykin.sessions.assignment import parse_weight, start_experiment
from keykin.sessions.store.experiments import list_experiments, stop_experiment
from keykin.suggest.model import model_folder


@click.group(epilog=example("keykin experiment start spring blend=50 legacy=50"))
def experiment() -> None:
    """Split publishing sessions between methods."""


@experiment.command(
    help=f"Split new publishing sessions between methods by weight. The methods are {', '.join(METHODS)}.",
    epilog=example("keykin experiment start spring blend=50 legacy=50", "keykin report spring"),
)
@click.argument("name")
@click.argument("shares", metavar="METHOD=WEIGHT...", nargs=-1, required=True)
@click.option("--by-advertiser", is_flag=True, help="Give all of an advertiser's publishing sessions one method.")
def start(name: str, shares: tuple[str, ...], by_advertiser: bool) -> None:
    weights = _weights(shares)
    backend = open_backend()
    started = start_experiment(backend.store, name, weights, by_advertiser=by_advertiser)
    say(f"Started {started.name}, by {_unit(by_advertiser)}: {started.split}.")
    version = model_folder(backend).current_version()
    built = model_folder(backend).open(version).info.methods if version else []
    if missing := [method for method in started.weights if method not in built]:
        say(f"Run `keykin build`: until then there are no suggestions from {' or '.join(missing)}.")


@experiment.command(epilog=example("keykin experiment stop"))
def stop() -> None:
    """End the running experiment. Open publishing sessions keep their method."""
    say(f"Stopped {stop_experiment(open_backend().store)}.")


@experiment.command("list", epilog=example("keykin experiment list"))
@json_option
def list_(as_json: bool) -> None:
    """List every experiment, newest first."""
    experiments = list_experiments(open_backend().store)
    if as_json:
        print_json(
            {
                "name": found.name,
                "weights": found.weights,
                "by_advertiser": found.by_advertiser,
                "started": timestamp(found.started),
                "stopped": found.stopped and timestamp(found.stopped),
                "simulated": found.simulated,
            }
            for found in experiments
        )
    elif experiments:
        rows = [
            (
                found.name + " (simulated)" * found.simulated,
                found.split,
                _unit(found.by_advertiser),
                timestamp(found.started)[:10],
                timestamp(found.stopped)[:10] if found.stopped else "running",
            )
            for found in experiments
        ]
        print_table(["Name", "Split", "By", "Started", "Stopped"], rows)
    else:
        say("There has been no experiment. Start one with `keykin experiment start`.")


def _weights(shares: tuple[str, ...]) -> dict[str, float]:
    weights = {}
    for share in shares:
        method, equals, weight = share.partition("=")
        if not equals:
            raise KeykinError(f"Write each method with its weight, such as blend=50, not {share!r}.")
        if method in weights:
            raise KeykinError(f"The method {method!r} is given twice.")
        weights[method] = parse_weight(method, weight)
    return weights


def _unit(by_advertiser: bool) -> str:
    return "advertiser" if by_advertiser else "publishing session"
