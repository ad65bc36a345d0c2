"""What an import has to tell its user."""

from collections import Counter
from dataclasses import dataclass, field

SHOWN = 50


@dataclass
class Tally:
    """Rows that were left out: all counted by cause, and the first few in full."""

    causes: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)

    def add(self, where: str, line: int, cause: str, detail: str = "") -> None:
        # A rare cause must not hide behind a common one.
        if len(self.examples) < SHOWN or cause not in self.causes:
            self.examples.append(f"{where} line {line}: {cause}" + (f": {detail[:160]}" if detail else ""))
        self.causes[cause] += 1

    def __len__(self) -> int:
        return self.causes.total()


@dataclass
class Summary:
    counts: dict[str, int] = field(default_factory=dict)
    layouts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: Tally = field(default_factory=Tally)
    unmatched: Tally = field(default_factory=Tally)

    def recognised(self, where: str, layout: str) -> None:
        self.layouts.append(f"{where}: {layout}")

    def skip(self, where: str, line: int, cause: str, detail: str = "") -> None:
        self.skipped.add(where, line, cause, detail)
