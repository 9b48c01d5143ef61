"""What a command's count files held, and how it joins what the database already has."""

import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.errors import StorageError
from occupancy.sensors.history import History
from occupancy.sensors.readings import CountedMeeting, Series
from occupancy.storage.database_settings import may_have_database
from occupancy.storage.versions import as_storage_error
from occupancy.wording import counted

if TYPE_CHECKING:
    from occupancy.storage.database import Database


@dataclass
class Measured:
    series: list[Series] = field(default_factory=list)
    meetings: list[CountedMeeting] = field(default_factory=list)
    new_rooms: dict[str, Room] = field(default_factory=dict)
    """Rooms that only these readings name."""
    unanchored: list[Series] = field(default_factory=list)
    """Readings in an unknown time zone. Stored, they would be hours off once it is set."""

    def history(self, timetable: Timetable, store: Path | None) -> History:
        """The history of these readings; with a store, of those in its database too."""
        database = _existing_database(store) if store else None
        if database and (stored := database.readings.total()):
            print(f"Read {stored:,} readings from the database")
        series = [*self.series, *self.unanchored]
        return History(timetable.directory, database, series, self.meetings)

    def store(self, store: Path) -> list[str]:
        """Store the readings, and say how many. Repeats are harmless."""
        if not (self.series or self.meetings):
            _existing_database(store)  # a service may be unable to write the store's note of it
            return []
        database, notes = _database(store), []
        with as_storage_error(f"write to {store}"):
            store.mkdir(parents=True, exist_ok=True)
        database.open()
        while database.expire(time.time()):
            pass
        if self.series:
            new, read = database.readings.add(self.series), sum(len(s.at) for s in self.series)
            known = f"; {read - new:,} more were there already" if read > new else ""
            notes.append(f"Stored {counted(new, 'reading')}{known}.")
        if self.meetings:
            database.meetings.add(self.meetings)
            notes.append(f"Stored {len(self.meetings):,} counted meetings.")
        return notes


def _existing_database(store: Path) -> "Database | None":
    """The store's database, or None if it has none or it cannot be used.

    An import must not wait for a lost database. Without its counts, the air only rises.
    """
    if not may_have_database(store):
        return None
    database = _database(store)
    try:
        return database if database.exists() else None
    except StorageError as error:
        print(f"Warning: going on without the stored readings. {error}", file=sys.stderr)
        return None


def _database(store: Path) -> "Database":
    from occupancy.storage.database import Database  # SQLAlchemy takes a fifth of a second to load

    return Database.of(store)
