"""A backup is one zip file: the store as SQLite files, whichever database it runs on, and the current model."""

import os
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from keykin.errors import KeykinError
from keykin.services.backend import Backend
from keykin.settings import Settings
from keykin.store.whole import copy_store

_DATABASES = ("catalogue.db", "traffic.db")
_MODEL = "model"


def back_up(backend: Backend, destination: Path) -> None:
    """The file appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".keykin-backup-", dir=destination.parent) as folder:
        with closing(Backend(Settings(home=Path(folder)))) as copy:
            copy_store(backend.store, copy.store)
        unfinished = Path(folder, "backup.zip")
        with unfinished.open("wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in _DATABASES:
                    archive.write(Path(folder, name), name)
                with backend.models.locked():
                    if version := backend.models.current_version():
                        for file in (backend.models.path / version).iterdir():
                            archive.write(file, f"models/{_MODEL}/{file.name}", zipfile.ZIP_STORED)
            output.flush()
            os.fsync(output.fileno())
        unfinished.replace(destination)


def restore(backend: Backend, source: Path) -> None:
    """Everything is unpacked, checked and migrated first, so a bad file changes nothing."""
    with tempfile.TemporaryDirectory(prefix="restoring-", dir=backend.settings.home) as folder:
        try:
            with zipfile.ZipFile(source) as archive:
                if not set(_DATABASES) <= set(archive.namelist()):
                    raise zipfile.BadZipFile("it holds no Keykin database")
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise KeykinError(f"{source.name} is not a whole Keykin backup: {error}. Nothing was changed.") from error
        with closing(Backend(Settings(home=Path(folder)))) as saved, backend.models.locked():
            model = saved.models.open(_MODEL) if (saved.models.path / _MODEL).is_dir() else None
            copy_store(saved.store, backend.store)
            if model is None:
                backend.models.remove()
            elif model.info.version != backend.models.current_version():
                backend.models.switch_to(model)
