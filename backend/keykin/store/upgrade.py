"""Bring a database up to this release. Alembic is slow to import, so it is loaded only when there is work."""

from pathlib import Path

import sqlalchemy as sa

from keykin.errors import KeykinError

MIGRATIONS = Path(__file__).parent / "migrations"


def revisions(part: str) -> list[str]:
    """A migration's file name starts with its revision: `0001_ads.py`."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / part).glob("[0-9]*.py"))


def is_current(connection: sa.Connection, part: str) -> bool:
    if not sa.inspect(connection).has_table(f"{part}_version"):
        return False
    found = connection.exec_driver_sql(f"SELECT version_num FROM {part}_version").scalar()
    known = revisions(part)
    if found not in known:
        raise KeykinError(
            f"This database was written by a newer release of Keykin ({part} format {found}; this release reads up "
            f"to {known[-1]}). Upgrade Keykin. Nothing was changed."
        )
    return bool(found == known[-1])


def upgrade(connection: sa.Connection, part: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": f"{part}_version"})
    config.set_main_option("path_separator", "newline")
    for option, folder in ("script_location", MIGRATIONS), ("version_locations", MIGRATIONS / part):
        config.set_main_option(option, str(folder).replace("%", "%%"))
    command.upgrade(config, "head")
