"""`keykin backup`, `restore`, `archive`, `erase` and `doctor`."""

import time
from datetime import UTC, datetime
from pathlib import Path

import click

from keykin.core.commands import NAME, example, json_option, open_backend, print_json, print_table, say
from keykin.core.errors import KeykinError
from keykin.ops import backups
from keykin.ops.store import erase_advertiser, is_empty
from keykin.sessions.store.pruning import OldLog
from keykin.sessions.store.use import MAX_AGE

yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


@click.command(epilog=example("keykin backup keykin-monday.zip"))
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@yes_option
def backup(file: Path, yes: bool) -> None:
    """Copy the database and the model into FILE. Safe while serving."""
    _check_folder(file)
    backend = open_backend()
    if is_empty(backend.store):
        raise KeykinError(f"The home {backend.settings.home} holds nothing to back up. Check KEYKIN_HOME.")
    if file.exists():
        _confirm(f"{file} exists and will be replaced.", yes)
    backups.back_up(backend, file)
    say(f"Wrote {file}. It holds every advertiser's keywords, so keep it private.")


@click.command(epilog=example("keykin restore keykin-monday.zip"))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--with-erased", is_flag=True, help="Also bring back the data of advertisers who were erased since.")
@yes_option
def restore(file: Path, with_erased: bool, yes: bool) -> None:
    """Replace the database and the model with those in FILE. Safe while serving."""
    backend = open_backend()
    if not is_empty(backend.store):
        _confirm("Everything stored since that backup will be lost.", yes)
    restored = backups.restore(backend, file, with_erased=with_erased)
    say(f"Restored {file}.")
    if restored.erased:
        say(
            f"Advertisers who were erased since, and stay so: {restored.erased}. The backup's model had their keywords."
        )
    if not restored.has_model:
        say("There is no model now. Run `keykin build`.")


@click.command(epilog=example("keykin archive log-2025.zip --before 2026-01-01"))
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--before", type=click.DateTime(["%Y-%m-%d"]), required=True, metavar="DAY", help="YYYY-MM-DD, in UTC.")
@yes_option
def archive(file: Path, before: datetime, yes: bool) -> None:
    """Move the sessions that ended before DAY from the log into FILE. Their ads stay. Safe while serving.

    An experiment goes whole, once it has stopped. To report on FILE, restore it into a new home.
    """
    _check_folder(file)
    if file.exists():
        raise KeykinError(f"{file} exists, and may be the only copy of its sessions. Choose a new name.")
    if (cut := before.replace(tzinfo=UTC).timestamp()) > time.time():
        raise KeykinError("--before is in the future, so it would take sessions that are still in use.")
    store = open_backend().store
    old = OldLog(store, cut)
    if not (count := old.count()):
        say(f"No session ended before {before:%Y-%m-%d} outside a later experiment, so nothing was written.")
        return
    recent = old.count(opened_since=time.time() - MAX_AGE)
    learning = f" Builds still learn from {recent:,} of them." if recent else ""
    _confirm(f"Sessions that will leave the log and its reports: {count:,}.{learning}", yes)
    moved = backups.archive(store, file, cut)
    say(f"Wrote {file}. Sessions in it: {moved:,}. It holds every advertiser's keywords, so keep it private.")


@click.command(epilog=example("keykin erase acme --yes && keykin build"))
@click.argument("advertiser", type=NAME)
@yes_option
def erase(advertiser: str, yes: bool) -> None:
    """Remove ADVERTISER's ads, queries, documents, performance data, tokens and log. Works on a full disk."""
    store = open_backend().store
    _confirm(f"Everything about {advertiser} will be deleted.", yes)
    erased = erase_advertiser(store, advertiser)
    if not erased:
        raise KeykinError(f"Nothing is stored about {advertiser!r}. Names are case-sensitive.")
    print_table(["Table", "Rows erased"], erased.items())
    say("Run `keykin build` to take them out of the model too. Older backups and archives still hold them.")


def _check_folder(file: Path) -> None:
    if not file.parent.is_dir():
        raise KeykinError(f"There is no folder {file.parent}.")


def _confirm(consequence: str, yes: bool) -> None:
    if not yes:
        click.confirm(f"{consequence} Go on? (--yes skips this question)", abort=True, err=True)


@click.command(epilog=example("keykin doctor"))
@json_option
def doctor(as_json: bool) -> None:
    """Check the set-up and say what to fix. Fails if anything is marked `fix`."""
    from keykin.ops.health import Finding, check_up

    try:
        findings = dict(check_up(open_backend()))
    except KeykinError as error:
        findings = {"set-up": Finding("fix", str(error))}
    if as_json:
        print_json([{part: finding._asdict() for part, finding in findings.items()}])
    else:
        print_table(["Part", "State", "Finding"], ((part, *finding) for part, finding in findings.items()))
    if broken := [part for part, finding in findings.items() if finding.state == "fix"]:
        raise KeykinError(f"To fix: {', '.join(broken)}.")
