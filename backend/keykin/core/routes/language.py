"""The words and numbers of pages that advertisers see. English is written in place, and Portuguese looked up by it."""

import tomllib
from functools import cache
from pathlib import Path

import flask

from keykin.core.records import Language

_PORTUGUESE_MARKS = str.maketrans(",.", ".,")


def browser_language() -> Language:
    """By the browser's first language, as the panel chooses."""
    return "pt" if (flask.request.accept_languages.best or "").lower().startswith("pt") else "en"


@cache
def portuguese() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("portuguese.toml").read_text(encoding="utf-8"))


def translated(text: str, **values: object) -> str:
    """With `values` in its braces. Of `one|many`, the number `n` picks a side."""
    if flask.g.get("language") == "pt":
        text = portuguese().get(text, text)
    if isinstance(count := values.get("n"), int):
        text, values["n"] = text.split("|")[0 if count == 1 else -1], number(count)
    return text.format_map(values) if values else text


def number(value: float, decimals: int = 0) -> str:
    written = f"{value:,.{decimals}f}"
    return written.translate(_PORTUGUESE_MARKS) if flask.g.get("language") == "pt" else written
