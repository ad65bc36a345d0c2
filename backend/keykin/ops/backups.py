"""A backup is one zip file: the store as SQLite files, whichever database it runs on, and the current model.

An archive has the same form. It holds old sessions and the catalogue that their reports need, and no token or model.
"""

import fcntl
import logging
import os
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from keykin.ads.store.ads import merge_published
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.settings import Settings
from keykin.core.store.database import Store
from keykin.ops.store import copy_store, is_empty, repeat_erasures
from keykin.sessions.store.pruning import OldLog, prune
from keykin.suggest.model import model_folder

_DATABASES = ("catalogue.db", "traffic.db")
_MODEL = "model"
_ARCHIVE = b"Keykin archive"
_PRUNING_SECONDS = 6 * 3600


class Restored(NamedTuple):
    # Advertisers who were erased after the backup, and so were left out.
    erased: int
    has_model: bool


def back_up(backend: Backend, destination: Path) -> None:
    with _writing(destination) as (copy, file):
        copy_store(backend.store, copy)
        with model_folder(backend).locked():
            if version := model_folder(backend).current_version():
                for part in (model_folder(backend).path / version).iterdir():
                    file.write(part, f"models/{_MODEL}/{part.name}", zipfile.ZIP_STORED)


def archive(store: Store, destination: Path, before: float) -> int:
    """Move the sessions that ended before this time into a file, and count them. None leaves until that is on disk."""
    old = OldLog(store, before)
    # The ads that these sessions published must not leave with them.
    with store.reserve.released():
        merge_published(store)
    with _writing(destination) as (copy, file):
        file.comment = _ARCHIVE
        copy_store(store, copy, old.rows_of)
        old.note_copied(copy)
    with store.reserve.released():
        removed = old.remove_copied()
        prune(store)
    return removed


def restore(backend: Backend, source: Path, *, with_erased: bool = False) -> Restored:
    """Everything is unpacked, checked and migrated first, so a bad file changes nothing."""
    models = model_folder(backend)
    with tempfile.TemporaryDirectory(prefix="restoring-", dir=backend.settings.home) as folder:
        try:
            with zipfile.ZipFile(source) as file:
                if not set(_DATABASES) <= set(file.namelist()):
                    raise zipfile.BadZipFile("it holds no Keykin database")
                if file.comment == _ARCHIVE and not is_empty(backend.store):
                    raise KeykinError(
                        f"{source.name} is an archive of old sessions, not a backup. To read it, set KEYKIN_HOME to a "
                        "new folder, unset KEYKIN_DATABASE_URL, and restore it there."
                    )
                file.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise KeykinError(f"{source.name} is not a whole Keykin backup: {error}. Nothing was changed.") from error
        with closing(Backend(Settings(home=Path(folder)))) as saved, models.locked():
            erased = 0 if with_erased else repeat_erasures(backend.store, saved.store)
            # The saved model would hold their keywords.
            model = None if erased else model_folder(saved).open_if_readable(_MODEL)
            copy_store(saved.store, backend.store)
            if model is None:
                models.remove()
            elif model.info.version != models.current_version():
                models.switch_to(model)
    backend.store.catalogue.give_back_space()
    backend.store.traffic.give_back_space()
    return Restored(erased, model is not None)


def keep_pruning(backend: Backend) -> None:
    """Never returns. Every worker calls it: one does the work, and another takes over if that one dies."""
    with (backend.settings.home / "pruning.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        while True:
            try:
                with backend.store.reserve.released(only_if_full=True):
                    prune(backend.store)
                backend.store.reserve.top_up()
            except KeykinError as error:
                logging.getLogger("keykin").warning("Cannot prune the log: %s", error)
            time.sleep(_PRUNING_SECONDS)


@contextmanager
def _writing(destination: Path) -> Iterator[tuple[Store, zipfile.ZipFile]]:
    """An empty store to fill, and the zip file that it will go in. That file appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".keykin-backup-", dir=destination.parent) as folder:
        unfinished = Path(folder, "backup.zip")
        with unfinished.open("wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
                with closing(Store(Settings(home=Path(folder)))) as copy:
                    yield copy, file
                for name in _DATABASES:
                    file.write(Path(folder, name), name)
            output.flush()
            os.fsync(output.fileno())
        unfinished.replace(destination)
    # The new name must be on disk too, before an archive's sessions are deleted.
    parent = os.open(destination.parent, os.O_RDONLY)
    try:
        os.fsync(parent)
    finally:
        os.close(parent)
