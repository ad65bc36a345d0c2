"""`keykin backup`, `restore`, `erase` and `doctor`."""

from pathlib import Path

import click

from keykin.core.commands import NAME, example, json_option, open_backend, print_json, print_table, say
from keykin.core.errors import KeykinError
from keykin.ops import backups
from keykin.ops.store import erase_advertiser, is_empty
from keykin.suggest.model import model_folder

yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


@click.command(epilog=example("keykin backup keykin-monday.zip"))
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@yes_option
def backup(file: Path, yes: bool) -> None:
    """Copy the database and the model into FILE. Safe while serving."""
    if not file.parent.is_dir():
        raise KeykinError(f"There is no folder {file.parent}.")
    backend = open_backend()
    if is_empty(backend.store):
        raise KeykinError(f"The home {backend.settings.home} holds nothing to back up. Check KEYKIN_HOME.")
    if file.exists():
        _confirm(f"{file} exists and will be replaced.", yes)
    backups.back_up(backend, file)
    say(f"Wrote {file}. It holds every advertiser's keywords, so keep it private.")


@click.command(epilog=example("keykin restore keykin-monday.zip"))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@yes_option
def restore(file: Path, yes: bool) -> None:
    """Replace the database and the model with those in FILE. Safe while serving."""
    backend = open_backend()
    if not is_empty(backend.store):
        _confirm("Everything stored since that backup will be lost.", yes)
    backups.restore(backend, file)
    say(f"Restored {file}.")
    if model_folder(backend).current_version() is None:
        say("It has no model that this release can use. Run `keykin build`.")


@click.command(epilog=example("keykin erase acme --yes && keykin build"))
@click.argument("advertiser", type=NAME)
@yes_option
def erase(advertiser: str, yes: bool) -> None:
    """Remove ADVERTISER's ads, queries, documents, performance data, tokens and log."""
    store = open_backend().store
    _confirm(f"Everything about {advertiser} will be deleted.", yes)
    erased = erase_advertiser(store, advertiser)
    if not erased:
        raise KeykinError(f"Nothing is stored about {advertiser!r}. Names are case-sensitive.")
    print_table(["Table", "Rows erased"], erased.items())
    say("Run `keykin build` to take them out of the model too. Older backups still hold them.")


def _confirm(consequence: str, yes: bool) -> None:
    if not yes:
        click.confirm(f"{consequence} Go on? (--yes skips this question)", abort=True, err=True)


@click.command(epilog=example("keykin doctor"))
@json_option
def doctor(as_json: bool) -> None:
    """Check the set-up and say what to fix. Fails if anything is marked `fix`."""
    from keykin.ops.health import check_up

    findings = dict(check_up(open_backend()))
    if as_json:
        print_json([{part: finding._asdict() for part, finding in findings.items()}])
    else:
        print_table(["Part", "State", "Finding"], ((part, *finding) for part, finding in findings.items()))
    if broken := [part for part, finding in findings.items() if finding.state == "fix"]:
        raise KeykinError(f"To fix: {', '.join(broken)}.")
