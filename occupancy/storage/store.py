"""The store: a folder of model versions and timetable versions, each with its own pointer."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import TypeAdapter

from occupancy.bookings.timetable import Timetable
from occupancy.errors import StorageError
from occupancy.model.fitted import Model
from occupancy.storage.feed_checks import read_feed_checks, with_feed_checks
from occupancy.storage.timetables import pack_timetable, unpack_timetable
from occupancy.storage.unstored import Unstored
from occupancy.storage.versions import Manifest, NewestServed, Versions, as_storage_error

SQLITE_FILE = "roomcast.db"
REPORT = "report.html"
KEPT_TIMETABLES = 10
_MODEL = TypeAdapter(Model)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.models = Versions(folder / "models", "model")
        self.timetables = NewestServed(folder / "timetables", "timetable")
        self.unstored = Unstored(folder)

    @property
    def is_writable(self) -> bool:
        nearest = next(
            each for each in (self.folder, *self.folder.resolve().parents) if each.exists()
        )
        return os.access(nearest, os.W_OK)

    @contextmanager
    def locked(self, job: str = "", wait_seconds: float = -1) -> Iterator[None]:
        """Let one writer in at a time; or, with `job`, one job of that name.

        The system frees the lock if its holder is killed.
        """
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / f".{job}lock")
        with as_storage_error(f"write to {self.folder}"):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=1 if wait_seconds < 0 else wait_seconds)
            except Timeout:
                if wait_seconds >= 0:
                    raise StorageError("Another job is writing to the store. Try again.") from None
                print(f"Waiting for another {job or 'job'} on this store.", file=sys.stderr)
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def add_model(self, model: Model, facts: Manifest, files: Mapping[str, bytes]) -> int:
        return self.models.add(_MODEL.dump_python(model), facts, files)

    def model(self, version: int) -> Model:
        with as_storage_error(f"read model version {version}"):
            plain = self.models.load(version)
            if "doubted_rooms" in (attendance := plain.get("attendance") or {}):  # format 1
                attendance["withheld_rooms"] = attendance.pop("doubted_rooms")
            return _MODEL.validate_python(plain)

    def served_model(self, timetable: Timetable) -> Model:
        """The served model; or, where none can be loaded, one that has learned nothing."""
        with suppress(StorageError):
            if (version := self.models.served()) is not None:
                return self.model(version)
        return Model(timetable.campus.quantile)

    def serve_timetable(self, timetable: Timetable) -> int:
        """Store and serve a timetable, and delete the oldest. The caller holds the lock."""
        version = self.timetables.add(pack_timetable(timetable), {}, {})
        self.timetables.promote(version)
        self.timetables.prune(KEPT_TIMETABLES)
        return version

    def timetable(self, version: int | None) -> Timetable:
        """A stored timetable, with its feeds as last checked; an empty one for no version."""
        if version is None:
            return Timetable()
        with as_storage_error(f"read timetable version {version}"):
            timetable = unpack_timetable(self.timetables.load(version))
        return with_feed_checks(timetable, read_feed_checks(self.folder))

    def last_whole_timetable(self) -> tuple[int, Timetable] | None:
        """The newest version that can be loaded. If it is not the served one, it is behind."""
        for version in reversed(self.timetables.numbers()):
            with suppress(StorageError):
                return version, self.timetable(version)
        return None
