"""What the commands share: the backend, common options, and printing."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click
import msgspec

from keykin.core.progress import Progress, Steps
from keykin.core.records import DEFAULT_ADVERTISER, MAX_NAME, Name
from keykin.core.settings import Settings, from_environment

if TYPE_CHECKING:
    from keykin.core.backend import Backend

# Line breaks, and the joiners that Persian and Indic words are spelled with.
_HARMLESS = "\n\u200c\u200d"


def _checked_name(text: str) -> str:
    try:
        name: str = msgspec.convert(text.strip(), Name)
    except msgspec.ValidationError as error:
        raise ValueError(f"a name has 1 to {MAX_NAME} characters.") from error
    return name


NAME = click.types.FuncParamType(_checked_name)
NAME.name = "name"

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
as_option = click.option(
    "--as", "advertiser", type=NAME, default=DEFAULT_ADVERTISER, help="Show what this advertiser may see."
)


def example(*lines: str) -> str:
    """A command's epilog."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def open_backend(settings: Settings | None = None) -> "Backend":
    """The backend for this command, closed when it ends."""
    from keykin.core.backend import Backend

    backend = click.get_current_context().with_resource(closing(Backend(settings or from_environment(Settings))))
    backend.store.reserve.top_up()
    return backend


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Users' text must not reach a terminal as escape codes."""
    return "".join(character if character.isprintable() or character in _HARMLESS else "\ufffd" for character in text)


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def print_json(values: Iterable[object]) -> None:
    """One line of JSON for each value."""
    encode, output = msgspec.json.Encoder().encode, sys.stdout.buffer
    for value in values:
        output.write(encode(value) + b"\n")
    output.flush()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 1000).print(table)


@contextmanager
def progress_steps() -> Iterator[Steps]:
    """Start a step by name to get the function that hears its fraction done: bars on a terminal, else lines."""
    if not sys.stderr.isatty():

        def announce(step: str) -> Progress:
            say(f"{step}...")
            return lambda _done: None

        yield announce
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bars
    from rich.progress import TimeElapsedColumn

    with Bars(*Bars.get_default_columns()[:3], TimeElapsedColumn(), console=Console(stderr=True)) as bars:

        def add_bar(step: str) -> Progress:
            task = bars.add_task(escape(printable(step)), total=1)
            return lambda done: bars.update(task, completed=done)

        yield add_bar
