"""An exam, an event, or anything else with a room, a start and an end."""

import datetime as dt
from collections.abc import Iterator
from typing import NamedTuple

from occupancy.campus.moments import ONE_DAY

MAX_BOOKING_DAYS = 366


class Booking(NamedTuple):
    """Times are on the campus's wall clock, with no zone. No title or name is kept."""

    room_id: str
    start: dt.datetime
    end: dt.datetime
    people: int = 0
    """The organiser's guess. With 0 the size is not known, and the booking fills the seats."""
    kind: str = "event"
    """`class`, `exam` or `event`."""
    registered: int = 0
    """Those who have signed up, where a source gives that beside `people`."""
    setup_minutes: int = 0
    takedown_minutes: int = 0
    """The parts of `start` to `end` that come before and after the event itself."""

    @property
    def label(self) -> str:
        return self.kind

    @property
    def slot(self) -> tuple[object, ...]:
        """Its room and times. Whatever one source lists in one slot is summed."""
        return self.room_id, self.start, self.end

    @property
    def begins(self) -> tuple[object, ...]:
        """When it begins, for matching with a row that says that it is cancelled."""
        return (self.start,)

    @property
    def event_times(self) -> tuple[dt.datetime, dt.datetime]:
        """The start and the end without set-up and take-down."""
        return (
            self.start + dt.timedelta(minutes=self.setup_minutes),
            self.end - dt.timedelta(minutes=self.takedown_minutes),
        )

    def with_people(self, people: int) -> "Booking":
        return self._replace(people=people)

    def by_day(self) -> Iterator["Booking"]:
        """Itself; or, if it lasts over a day, a piece for each date that it touches."""
        start = self.start
        if self.end - start > ONE_DAY:
            while (midnight := dt.datetime.combine(start.date() + ONE_DAY, dt.time())) < self.end:
                yield self._replace(start=start, end=midnight)
                start = midnight
        yield self._replace(start=start)
