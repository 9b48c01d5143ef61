"""The store's timetable, for a command that runs on while other jobs change it."""

from occupancy.bookings.timetable import Timetable
from occupancy.storage.store import Store


class ServedTimetable:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: tuple[object, Timetable] = None, Timetable()

    def latest(self) -> Timetable:
        """Loaded again only when its manifest differs: a restored store may reuse a number."""
        version = self._store.timetables.served()
        manifest = version and self._store.timetables.manifest(version)
        if manifest != self._loaded[0]:
            self._loaded = manifest, self._store.timetable(version)
        return self._loaded[1]
