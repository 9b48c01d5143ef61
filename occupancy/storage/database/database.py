"""A store's database: its parts, and how it is opened."""

from contextlib import suppress
from pathlib import Path
from typing import Self
from uuid import uuid4

from occupancy.errors import StorageError
from occupancy.storage.database import expiry, migration
from occupancy.storage.database.connection import Connector, State, read_state
from occupancy.storage.database.marker import DatabaseLost, Marker, read_marker, write_marker
from occupancy.storage.database.meetings import CountedMeetings
from occupancy.storage.database.overrides import Overrides
from occupancy.storage.database.readings import Readings
from occupancy.storage.database.record import Record
from occupancy.storage.database.tables import FORMAT
from occupancy.storage.database_settings import (
    DEFAULT_KEEP_DAYS,
    DatabaseSettings,
    read_database_settings,
)


class Database:
    """The readings, counted meetings, overrides and record of one store.

    Call `open` or `exists` before using its parts. Every failure is a `StorageError`.
    """

    def __init__(self, store: Path, url: str = "", keep_days: int = DEFAULT_KEEP_DAYS) -> None:
        self._store, self._keep_days = store, keep_days
        self._connector = Connector(store, url)
        self._opened: Marker | None = None
        self.readings = Readings(self._connector)
        self.meetings = CountedMeetings(self._connector)
        self.overrides = Overrides(self._connector)
        self.record = Record(self._connector)

    @classmethod
    def of(cls, store: Path, settings: DatabaseSettings | None = None) -> Self:
        """The database that the settings name; without any, the `ROOMCAST_*` variables."""
        settings = settings or read_database_settings()
        return cls(store, settings.database_url.get_secret_value(), settings.keep_counts_days)

    def exists(self) -> bool:
        """Whether the store has ever had a database, which is then opened. Asking creates none."""
        if read_marker(self._store) is None and migration.stored_format(self._connector) is None:
            return False
        self.open()
        return True

    def open(self) -> None:
        """Make the store's first database, or migrate an old one. A lost one is not made again."""
        noted = read_marker(self._store)
        if noted and noted.backend != self._connector.backend and self._leaves_no_override(noted):
            noted = None
        expected, found = noted or self._opened, migration.stored_format(self._connector)
        if expected and expected.backend != self._connector.backend:
            raise DatabaseLost(f"This store's database was in {expected.backend}")
        if expected and found is None:
            raise DatabaseLost("This store had a database, which is gone")
        if found != FORMAT:
            migration.set_up(self._connector, expected.database_id if expected else uuid4().hex)
        marker = self._marker()
        if expected and expected != marker:
            raise DatabaseLost("The database is not the one that this store had")
        if noted is None:
            with suppress(StorageError):  # in a store that is read-only here, an import writes it
                write_marker(self._store, marker)
        self._opened = marker

    def start_afresh(self) -> bool:
        """Take the database as the store's own, and say whether an empty one had to be made.

        Nothing is deleted. A new one keeps the lost one's id, so a backup can still be restored.
        """
        database_id = uuid4().hex
        with suppress(StorageError):
            marker = read_marker(self._store)
            if marker and marker.backend == self._connector.backend:
                database_id = marker.database_id
        was_missing = migration.stored_format(self._connector) is None
        migration.set_up(self._connector, database_id)
        write_marker(self._store, self._marker())
        return was_missing

    def state(self) -> State:
        with self._connector.transaction() as connection:
            return read_state(connection)

    def expire(self, now: float) -> bool:
        """Delete some of what has been kept long enough, and say whether there is more."""
        return expiry.expire(self._connector, self._keep_days, now)

    def close(self) -> None:
        self._connector.close()

    def _leaves_no_override(self, noted: Marker) -> bool:
        """Whether a move from the store's own SQLite file to a server would lose no booking."""
        if noted.backend != "sqlite" or self._connector.is_sqlite:
            return False
        own_file = Database(self._store)
        try:
            own_file.open()
            return not own_file.overrides.all()
        except StorageError:
            return False

    def _marker(self) -> Marker:
        return Marker(backend=self._connector.backend, database_id=self.state().database_id)
