"""Marks for the updates that were read, but are not in the store.

A mark is an empty file, which can be made even on a full disk. It bears the name of a source, or
of campus.toml or the room list.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, unquote

from occupancy.bookings.freshness import freshness
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import ROOM_LIST, Timetable
from occupancy.errors import StorageError
from occupancy.forecast.doubt import Doubt
from occupancy.storage.versions import as_storage_error

SETTINGS = "campus.toml"
_PREFIX = "unstored-"
_MAX_NAME = 200


def part_names(sources: Iterable[Source], settings: object, room_list: object) -> set[str]:
    """The marks' names for some sources, and for the settings and the room list where given."""
    others = {SETTINGS: settings, ROOM_LIST: room_list}
    return {each.label for each in sources} | set(filter(others.get, others))


def parts_in_use(earlier: Timetable, now: int) -> set[str]:
    """The parts of an earlier timetable that a lost version may have changed."""
    running = (e for e in earlier.sources.values() if not freshness(e, earlier, now).is_past)
    has_room_list = any(room.listed for room in earlier.rooms.values())
    return part_names(running, earlier.campus.model_fields_set, has_room_list)


class Unstored:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def names(self) -> list[str]:
        marks = self._folder.glob(f"{_PREFIX}*")
        return sorted(unquote(path.name.removeprefix(_PREFIX)) for path in marks)

    def doubts(self) -> list[Doubt]:
        return [
            Doubt("update_not_stored", f"The latest update of “{name}” is not in the store.", name)
            for name in self.names()
        ]

    def mark(self, names: Iterable[str]) -> None:
        with as_storage_error(f"write to {self._folder}"):
            for name in names:
                self._path(name).touch()

    def clear(self, names: Iterable[str]) -> None:
        with as_storage_error(f"write to {self._folder}"):
            for name in names:
                self._path(name).unlink(missing_ok=True)

    @contextmanager
    def marked_on_failure(self, names: Iterable[str]) -> Iterator[None]:
        """Wrap the storing of some updates."""
        try:
            yield
        except StorageError:
            with suppress(StorageError):
                self.mark(names)
            raise

    def _path(self, name: str) -> Path:
        return self._folder / f"{_PREFIX}{quote(name, safe='')[:_MAX_NAME]}"
