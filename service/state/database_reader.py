"""Asks the database for what has changed since it was last read."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from occupancy.bookings.overrides import Override
from occupancy.errors import StorageError
from occupancy.sensors.readings import CLOCK_SKEW_SECONDS, Reading, Series
from occupancy.storage.database import Database
from occupancy.storage.database.connection import State
from service.state.snapshot_updates import HELD_SECONDS

_REOPEN_SECONDS = 60
"""How often the database is held against the store's note of it, which may be new or missing.

That is also done whenever the overrides change.
"""


class News(NamedTuple):
    """What has changed in the database. A `has_all_` flag means that all of that kind was read."""

    overrides: dict[str, Override | None]
    """By id. A deleted one is None."""
    readings: list[Series]
    mistimed: list[Reading]
    has_all_overrides: bool
    has_all_readings: bool


class DatabaseReader:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._seen: State | None = None
        self._read_at = self._opened_at = 0.0

    @contextmanager
    def news(self, now: float) -> Iterator[News]:
        """Give what has changed. It counts as seen only if the caller's block succeeds.

        After any failure everything is read again, since a backup may have been restored.
        """
        seen, self._seen = self._seen, None
        state = self._state(seen, now)
        if seen and state.revision < seen.revision:
            seen = None

        overrides: dict[str, Override | None] = {}
        if seen is None or state.overrides_revision != seen.overrides_revision:
            overrides = self._database.overrides.since(seen.revision if seen else -1)

        # Readings that a fast clock made look old were let go, and are fresh once it is set back.
        was_set_back = now < self._read_at - CLOCK_SKEW_SECONDS
        stored, readings, mistimed, has_all = self._database.readings, [], [], False
        if seen is None or was_set_back or state.removal_revision != seen.removal_revision:
            readings, has_all = stored.latest(HELD_SECONDS, int(now) + CLOCK_SKEW_SECONDS), True
            mistimed = self._database.mistimed.since(-1)
        elif state.revision != seen.revision:
            readings = stored.since(seen.revision)
            mistimed = self._database.mistimed.since(seen.revision)

        yield News(overrides, readings, mistimed, seen is None, has_all)
        self._seen, self._read_at = state, now

    def _state(self, seen: State | None, now: float) -> State:
        if seen and abs(now - self._opened_at) < _REOPEN_SECONDS:
            with suppress(StorageError):  # opening it says why, or mends it
                state = self._database.state()
                is_same_database = state.database_id == seen.database_id
                if is_same_database and state.overrides_revision == seen.overrides_revision:
                    return state
        state = self._database.open()
        self._opened_at = now
        return state
