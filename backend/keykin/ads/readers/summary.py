"""What an import has to tell its user. Pages show it too, so what to type in a terminal is kept apart, as advice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from keykin.core.errors import KeykinError

Kind = Literal["ads", "performance", "queries", "documents"]

SHOWN = 50


class FileError(KeykinError):
    """A file cannot be imported. `advice` is the way on from the command line."""

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message)
        self.advice = advice


class ColumnError(FileError):
    """Import again with `Options.columns` giving one of `columns` for some of `fields`, the likeliest being first."""

    def __init__(self, message: str, advice: str, file: str, columns: Sequence[str], fields: Sequence[str]) -> None:
        super().__init__(message, advice)
        self.file, self.columns, self.fields = file, list(columns), list(fields)


class UnclearError(FileError):
    """A file can be read in two ways. Import again with the field of `Options` that `option` names."""

    def __init__(self, message: str, advice: str, option: Literal["decimal", "day_first", "encoding"]) -> None:
        super().__init__(message, advice)
        self.option = option


class AdvertiserError(FileError):
    """The rows belong to `names`, and none to the advertiser. `Options.renamed` says who they are."""

    def __init__(self, message: str, advice: str, names: Sequence[str]) -> None:
        super().__init__(message, advice)
        self.names = list(names)


class OverlapError(FileError):
    """A period cuts one that is stored. Import again with `replace` to drop that one."""


@dataclass
class Tally:
    """Rows that were left out: all counted by cause, and the first few in full."""

    causes: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)

    def add(self, where: str, line: int, cause: str, detail: str = "") -> None:
        # A rare cause must not hide behind a common one.
        if len(self.examples) < SHOWN or (cause not in self.causes and len(self.examples) < 2 * SHOWN):
            self.examples.append(f"{where} line {line}: {cause}" + (f": {detail[:160]}" if detail else ""))
        self.causes[cause] += 1

    def __len__(self) -> int:
        return self.causes.total()


@dataclass
class FileFacts:
    """How one file was read, or one sheet of a workbook, or one file in an archive."""

    name: str
    # A keyword report holds both ads and performance data.
    kinds: list[Kind]
    layout: str
    language: str = ""
    # Empty for a sheet or XML.
    encoding: str = ""
    # Where the encoding is not Unicode, a line that shows whether its letters came out right.
    sample: str = ""
    columns_read: list[str] = field(default_factory=list)
    columns_not_read: list[str] = field(default_factory=list)
    skipped: Tally = field(default_factory=Tally)
    # Whether it gave anything to store.
    is_used: bool = False


@dataclass
class Summary:
    counts: dict[str, int] = field(default_factory=dict)
    files: list[FileFacts] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    skipped: Tally = field(default_factory=Tally)
    unmatched: Tally = field(default_factory=Tally)
    # Rows of performance data that were stored.
    matched: int = 0

    def skip(self, facts: FileFacts, line: int, cause: str, detail: str = "") -> None:
        for tally in self.skipped, facts.skipped:
            tally.add(facts.name, line, cause, detail)

    def note(self, text: str, advice: str = "") -> None:
        """Each is said once, however often a table is read."""
        for said, new in (self.notes, text), (self.advice, advice):
            if new and new not in said and len(said) < SHOWN:
                said.append(new)
