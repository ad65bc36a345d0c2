"""The made-up, model-written vocabulary in `trades/`, from which sample ads and queries are drawn."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Trade:
    """One table of a file in `trades/`. Keywords are already normalised, and each list has its commonest first."""

    name: str
    description: str
    offers: list[str]  # short selling points, for titles
    keywords: list[str]  # head terms that suit every topic
    topics: dict[str, list[str]]  # an ad's headline -> the keywords of that sub-topic
    queries: list[str]  # what people search for and no ad bids on


def load_trades() -> list[Trade]:
    # Folder order differs between machines, and a seed must give the same data on all of them.
    paths = sorted((files("keykin.samples") / "trades").iterdir(), key=lambda path: path.name)
    return [
        Trade(name=name, **fields)
        for path in paths
        if path.name.endswith(".toml")
        for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items()
    ]
