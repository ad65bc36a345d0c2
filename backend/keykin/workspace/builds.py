"""Builds that happen by themselves: when one is due, running it beside the server, and how the last one went."""

import fcntl
import logging
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

import msgspec

from keykin.access.grants import min_advertisers
from keykin.ads.store.ads import changing
from keykin.ads.store.publications import unmerged
from keykin.core.backend import Backend
from keykin.core.errors import KeykinError
from keykin.core.records import METHODS
from keykin.core.settings import Settings
from keykin.suggest.model import ModelInfo, model_folder
from keykin.workspace.store import count_catalogue_writes, has_data_to_build, turn_to_build

DEFAULT_MINUTES = 10

_STATE, _WANTED, _LOCK = "build.json", "build.wanted", "build.lock"
_NICENESS = 10
# Noted before a worker keeps to one core, which its children would inherit.
_CORES = os.sched_getaffinity(0) if sys.platform == "linux" else None


class Builds(msgspec.Struct):
    """This host's automatic builds. A model is a host's own, so this is kept in the home."""

    # The least time between two, or 0 if they are off.
    minutes: int = 0
    started: float | None = None
    ended: float | None = None
    step: str = ""
    failure: str | None = None
    model: str | None = None
    release: str | None = None
    # On PostgreSQL: its count of writes to the catalogue, and when that count was first seen.
    writes: int | None = None
    noticed: float = 0

    @property
    def is_running(self) -> bool:
        return self.started is not None and self.ended is None


def read_builds(settings: Settings) -> Builds:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((settings.home / _STATE).read_bytes(), type=Builds)
    return Builds()


def ask_for_build(settings: Settings) -> None:
    """Someone is waiting for it, so it does not keep to the pace."""
    (settings.home / _WANTED).touch()


def is_building(settings: Settings) -> bool:
    """Or about to be."""
    # In this order: the request is taken away only once the build is marked as running.
    wanted, builds = (settings.home / _WANTED).exists(), read_builds(settings)
    return builds.is_running or (wanted and builds.minutes > 0)


def start_apart(settings: Settings, module: str, *arguments: str, errors: int | None = None) -> subprocess.Popen[str]:
    """Run one of Keykin's modules with these settings in a process of its own, which gives way to rounds."""
    given = {f"KEYKIN_{name.upper()}": value for name, value in msgspec.structs.asdict(settings).items()}
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env=os.environ | {name: "" if value is None else str(value) for name, value in given.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        text=True,
        errors="replace",
    )
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
        if sys.platform == "linux" and _CORES:
            os.sched_setaffinity(process.pid, _CORES)
    return process


def keep_building(backend: Backend, minutes: int) -> None:
    """Never returns. Every worker calls it: one does the work, and another takes over if that one dies."""
    with (backend.settings.home / _LOCK).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        builder, last_trouble = Builder(backend, minutes), ""
        while True:
            try:
                builder.build_if_due()
            except (KeykinError, OSError) as error:
                if str(error) != last_trouble:
                    logging.getLogger("keykin").warning("Cannot build: %s", last_trouble := str(error))
            time.sleep(1)


class Builder:
    def __init__(self, backend: Backend, minutes: int) -> None:
        self._backend, self._home, self._release = backend, backend.settings.home, version("keykin")
        self._builds, self._saved = read_builds(backend.settings), b""
        self._model = lru_cache(1)(self._read_model)
        self._builds.minutes = minutes
        self._builds.release = self._builds.release or self._release
        if self._builds.is_running:
            # The server stopped in the middle of it, so it does not count.
            self._builds.started = None
            ask_for_build(backend.settings)

    def build_if_due(self) -> bool:
        self._save()
        # Opening a change takes published ads into the catalogue. A page that did it might wait for an import.
        if unmerged(self._backend.store):
            with changing(self._backend.store):
                pass
        model = self._model(model_folder(self._backend).current_version())
        if not (self._builds.minutes and self._is_due(model)):
            return False
        with turn_to_build(self._backend.store) as has_turn:
            if has_turn:
                self._build(model)
        return has_turn

    def _is_due(self, model: ModelInfo | None) -> bool:
        builds = self._builds
        if (self._home / _WANTED).exists() or (model and builds.release != self._release):
            return True
        resting = time.time() - max(builds.ended or 0, model.built if model else 0) < 60 * builds.minutes
        if resting and builds.failure:
            return False
        if model is None:
            return has_data_to_build(self._backend.store)
        if model.min_advertisers != min_advertisers(self._backend):
            return True
        # What was imported while a build ran is newer than that build's model.
        read_at = builds.started if model.version == builds.model and builds.started else model.built
        return not resting and (bool(builds.failure) or self._last_change() > read_at)

    def _read_model(self, name: str | None) -> ModelInfo | None:
        """None too if it is damaged, or in an earlier release's format."""
        model = model_folder(self._backend).open_if_readable(name) if name else None
        return model.info if model else None

    def _last_change(self) -> float:
        store, builds = self._backend.store, self._builds
        if file := store.catalogue.file:
            log = Path(f"{file}-wal")
            return max(part.stat().st_mtime for part in (file, log) if part.exists() and part.stat().st_size)
        if (writes := count_catalogue_writes(store)) != builds.writes:
            builds.writes, builds.noticed = writes, time.time()
        return builds.noticed

    def _build(self, earlier: ModelInfo | None) -> None:
        """With the earlier model's options."""
        options = [f"--weighting={earlier.weighting}", f"--similarity={earlier.similarity}"] if earlier else []
        if earlier and earlier.methods == [METHODS[0]]:
            options.append(f"--only={METHODS[0]}")
        builds, said, status = self._builds, "", None
        self._last_change()
        builds.started, builds.ended, builds.step, builds.release = time.time(), None, "", self._release
        try:
            self._save()
            (self._home / _WANTED).unlink(missing_ok=True)
            with start_apart(self._backend.settings, "keykin", "build", *options, errors=subprocess.PIPE) as process:
                for line in filter(None, map(str.strip, process.stderr or ())):
                    if (said := line).endswith("..."):
                        builds.step = said.removesuffix("...")
                        self._save()
            status = process.returncode
        except OSError as error:
            said = str(error)
        if status and status < 0:
            said = f"It was stopped by signal {-status}. The host may have run out of memory."
        builds.ended, builds.failure = time.time(), None if status == 0 else said.removeprefix("Error: ")
        if builds.failure:
            logging.getLogger("keykin").error("The build failed: %s", builds.failure)
        else:
            builds.model = model_folder(self._backend).current_version()
        self._save()

    def _save(self) -> None:
        if (state := msgspec.json.encode(self._builds)) != self._saved:
            unfinished = self._home / f"{_STATE}.new"
            unfinished.write_bytes(state)
            unfinished.replace(self._home / _STATE)
            self._saved = state
