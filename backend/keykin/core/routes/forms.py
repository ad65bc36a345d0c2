"""Reading a form's fields. Each failure names the field as the page does."""

from collections.abc import Sequence
from datetime import date

import flask

from keykin.core.errors import KeykinError
from keykin.core.records import MAX_KEYWORDS, MAX_NAME
from keykin.core.routes.api import MAX_BODY_BYTES

ROWS_A_PAGE = 50


def text(name: str, max_length: int = MAX_NAME) -> str:
    value = flask.request.values.get(name, "").strip()
    if "\x00" in value:
        raise KeykinError(f"The {name} field holds a NUL character.")
    if len(value) > max_length:
        raise KeykinError(f"The {name} field may hold at most {max_length:,} characters.")
    return value


def lines(name: str) -> list[str]:
    """Those that are not blank, as typed."""
    typed = [line for line in text(name, MAX_BODY_BYTES).splitlines() if line.strip()]
    if len(typed) > MAX_KEYWORDS:
        raise KeykinError(f"Give at most {MAX_KEYWORDS:,} {name}.")
    return typed


def number(name: str, default: int | None = None, most: int = 2**31 - 1) -> int:
    value = text(name, 20)
    if not value and default is not None:
        return default
    if not (value.isdecimal() and 1 <= int(value) <= most):
        raise KeykinError(f"The {name} field must be a whole number from 1 to {most:,}.")
    return int(value)


def day(name: str) -> date | None:
    try:
        return date.fromisoformat(written) if (written := text(name, 20)) else None
    except ValueError as error:
        raise KeykinError(f"The {name} field must be a day, as YYYY-MM-DD.") from error


def choice(name: str, options: Sequence[str], default: str = "") -> str:
    if (value := text(name) or default) not in options:
        raise KeykinError(f"The {name} must be one of {', '.join(options)}.")
    return value


def order(columns: Sequence[str], default: str) -> tuple[str, bool]:
    """The column that a table is sorted by, and whether from the top down, which `-` before its name says."""
    chosen = choice("sort", [*columns, *(f"-{column}" for column in columns)], default)
    return chosen.removeprefix("-"), chosen.startswith("-")


def page_number() -> int:
    return number("page", 1, 1_000_000)


def was_sent(name: str) -> bool:
    return name in flask.request.values
