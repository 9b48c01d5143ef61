"""Readings that the database could not take. They raise the air all the same.

Each process of a service keeps its own in a file, which the others read.
"""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from pydantic import TypeAdapter

from occupancy.sensors.co2 import CO2_SILENCE_SECONDS
from occupancy.sensors.readings import Reading, Source
from occupancy.storage.files import replace_file

FOLDER_VARIABLE = "ROOMCAST_UNSTORED_READINGS_DIR"
_STEP_SECONDS = 5 * 60
"""A sensor's readings in so long are kept as one: the highest, at the time of the last."""
_READINGS = TypeAdapter(list[Reading])


class UnstoredReadings:
    def __init__(self) -> None:
        folder = os.environ.get(FOLDER_VARIABLE)
        self._file = Path(folder, f"{uuid4().hex}.json") if folder else None
        self._own: dict[tuple[Source, int], Reading] = {}
        self._others: dict[Path, tuple[int, list[Reading]]] = {}
        self._is_shared = True
        self._lock = threading.Lock()

    def add(self, readings: Iterable[Reading]) -> None:
        with self._lock:
            for new in readings:
                key = new.source, new.at // _STEP_SECONDS
                old = self._own.get(key, new)
                self._own[key] = new._replace(
                    at=max(old.at, new.at), value=max(old.value, new.value)
                )
            self._is_shared = False

    def all(self) -> list[Reading]:
        """Those of this process, and those last read of the others."""
        with self._lock:
            return [*self._own.values(), *(r for _, each in self._others.values() for r in each)]

    def exchange(self, now: float) -> list[Reading]:
        """Share this process's readings, and give those of each other process that has new ones."""
        news: list[Reading] = []
        with self._lock:
            if not self._is_shared:
                oldest = now - CO2_SILENCE_SECONDS
                self._own = {key: each for key, each in self._own.items() if each.at > oldest}
                with suppress(OSError):  # on a full disk, it is tried again
                    if self._file:
                        replace_file(self._file, _READINGS.dump_json(list(self._own.values())))
                    self._is_shared = True
            for path in set(self._file.parent.glob("*.json") if self._file else ()) - {self._file}:
                changed = path.stat().st_mtime_ns
                if path not in self._others or self._others[path][0] != changed:
                    self._others[path] = changed, _READINGS.validate_json(path.read_bytes())
                    news += self._others[path][1]
        return news
