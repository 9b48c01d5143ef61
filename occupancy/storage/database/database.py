"""A store's database: its parts, and how it is opened."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self
from uuid import uuid4

from occupancy.bookings.overrides import Override, with_what_is_known
from occupancy.errors import StorageError
from occupancy.storage.database import expiry, migration
from occupancy.storage.database.connection import Connector, State, read_state, revision_beyond
from occupancy.storage.database.copying import copy_rows
from occupancy.storage.database.history import ChangeHistory
from occupancy.storage.database.marker import DatabaseLost, Marker, read_marker, write_marker
from occupancy.storage.database.meetings import CountedMeetings
from occupancy.storage.database.mistimed import MistimedReadings
from occupancy.storage.database.notices import Notices
from occupancy.storage.database.overrides import OverrideTable
from occupancy.storage.database.readings import Readings
from occupancy.storage.database.record import Record
from occupancy.storage.database.tables import FORMAT, STATE
from occupancy.storage.database_settings import (
    DEFAULT_KEEP_DAYS,
    DatabaseSettings,
    read_database_settings,
)
from occupancy.storage.store import Store

_FAR_AHEAD = 3600 * 10**6
"""An hour, in the microseconds by which `revision_beyond` counts."""


class Database:
    """The readings, counted meetings, overrides and record of one store.

    Call `open` or `exists` before using its parts. Every failure is a `StorageError`.
    """

    def __init__(self, store: Path, url: str = "", keep_days: int = DEFAULT_KEEP_DAYS) -> None:
        self._store, self._keep_days = store, keep_days
        self._connector = Connector(store, url)
        self._opened: Marker | None = None
        self.readings = Readings(self._connector)
        self.mistimed = MistimedReadings(self._connector)
        self.meetings = CountedMeetings(self._connector)
        self.overrides = OverrideTable(self._connector)
        self.record = Record(self._connector)
        self.history = ChangeHistory(self._connector)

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

    def open(self) -> State:
        """Make the store's first database, or migrate an old one, and give its state.

        A lost one is not made again, and one that lacks an override which it once had is refused.
        """
        noted = read_marker(self._store)
        if noted and noted.backend != self._connector.backend and self._leaves_no_override(noted):
            noted = None
        expected, found = _later(noted, self._opened), migration.stored_format(self._connector)
        if expected and expected.backend != self._connector.backend:
            raise DatabaseLost(f"This store's database was in {expected.backend}")
        if expected and found is None:
            raise DatabaseLost("This store had a database, which is gone")
        if found != FORMAT or (not self._opened and migration.lacks_a_column(self._connector)):
            self._set_up(expected.database_id if expected else uuid4().hex)
        state = self.state()
        if expected and expected.database_id != state.database_id:
            raise DatabaseLost("The database is not the one that this store had")
        self._opened = latest = _later(self._marker(state), expected)
        if latest and latest != noted:
            with suppress(StorageError):  # in a store that is read-only here, a fit writes it
                write_marker(self._store, latest)
        if expected and state.overrides_revision < expected.overrides_revision:
            raise DatabaseLost("The database has gone back to an older state")
        return state

    def start_afresh(self) -> bool:
        """Take the database as the store's own, and say whether an empty one had to be made.

        Nothing is deleted. A new one keeps the lost one's id, so a backup can still be restored.
        """
        marker = None
        with suppress(StorageError):
            marker = read_marker(self._store)
        if not marker or marker.backend != self._connector.backend:
            marker = Marker(backend=self._connector.backend, database_id=uuid4().hex)
        was_missing = migration.stored_format(self._connector) is None
        self._set_up(marker.database_id)
        with self._connector.writing() as (connection, revision):
            ahead = revision_beyond(revision, marker.overrides_revision + 1)
            connection.execute(STATE.update().values(revision=ahead, overrides_revision=ahead))
        write_marker(self._store, self._marker(self.state()))
        return was_missing

    def take_rows_of(
        self, other: "Database", overrides: Sequence[Override] | None = None, is_whole: bool = True
    ) -> None:
        """Become a copy of another database, and the store's own, whatever was here before.

        Unless it `is_whole`, it counts as an older state until `start_afresh`.
        """
        self._set_up(uuid4().hex)
        if not is_whole:
            unreached = revision_beyond(other.state().revision, self.state().revision) + _FAR_AHEAD
            state = self.state()._replace(overrides_revision=unreached)
            write_marker(self._store, self._marker(state))
        copy_rows(other._connector, self._connector, overrides)
        if is_whole:
            write_marker(self._store, self._marker(self.state()))

    def notices(self, address: str) -> Notices:
        return Notices(self._connector, address)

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

    def _marker(self, state: State) -> Marker:
        return Marker(
            backend=self._connector.backend,
            database_id=state.database_id,
            overrides_revision=state.overrides_revision,
        )

    def _set_up(self, database_id: str) -> None:
        def with_listings(closures: list[Override]) -> list[Override]:
            whole = Store(self._store).last_whole_timetable() if closures else None
            return [with_what_is_known(each, whole[1]) for each in closures] if whole else []

        migration.set_up(self._connector, database_id, with_listings)


def _later(first: Marker | None, second: Marker | None) -> Marker | None:
    """The first, unless the second has seen more of the same database."""
    if first and second and first.database_id == second.database_id:
        return max(first, second, key=lambda marker: marker.overrides_revision)
    return first or second
