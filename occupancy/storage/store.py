"""The store: a folder of model versions and timetable versions, each with its own pointer."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from occupancy.bookings.timetable import Timetable
from occupancy.model.fitted import Model
from occupancy.storage.timetables import pack_timetable, unpack_timetable
from occupancy.storage.versions import Manifest, Versions, as_storage_error

SQLITE_FILE = "roomcast.db"
REPORT = "report.html"
CLASS_COUNTS = "class_counts.json"
"""For each room, the moment and headcount of the classes that a fit saw counted lately."""
_MODEL = TypeAdapter(Model)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.models = Versions(folder / "models", "model")
        self.timetables = Versions(folder / "timetables", "timetable")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Let one writer in at a time. The system frees the lock if its holder is killed."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / ".lock")
        with as_storage_error(f"write to {self.folder}"):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                print("Waiting for another job that is writing to the store.", file=sys.stderr)
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def add_model(self, model: Model, facts: Manifest, files: Mapping[str, bytes]) -> int:
        return self.models.add(_MODEL.dump_python(model), facts, files)

    def model(self, version: int) -> Model:
        with as_storage_error(f"read model version {version}"):
            return _MODEL.validate_python(self.models.load(version))

    def add_timetable(self, timetable: Timetable) -> int:
        return self.timetables.add(pack_timetable(timetable), {}, {})

    def timetable(self, version: int | None) -> Timetable:
        """A stored timetable; an empty one for no version."""
        if version is None:
            return Timetable()
        with as_storage_error(f"read timetable version {version}"):
            return unpack_timetable(self.timetables.load(version))
