"""A row or event that a source lists, but that cannot be placed for sure."""

import datetime as dt
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.entry import private_key
from occupancy.campus.moments import ONE_DAY
from occupancy.meeting import MINUTES_A_DAY, NO_TIME, Meeting

NO_ID = "?"
ANY_ROOM = "*"
"""The key of a row that may be in any room. Its id, if it has one, is in `roomless_ids`."""
_HALF_A_DAY = MINUTES_A_DAY // 2
_LATEST_EVENING_START = 8 * 60 + 30


class DoubtfulRow(NamedTuple):
    """It casts a doubt on its room. Whatever is not given does not limit that."""

    room_id: str
    warning: str
    evidence: str
    """What was seen, in a few words for the operator. It never holds a title or a name."""
    people: int = 0
    days: str = ""
    start_time: int = NO_TIME
    end_time: int = NO_TIME
    first_day: dt.date | None = None
    last_day: dt.date | None = None
    """Without these, it lasts as long as its source covers the room."""
    key: str = ""
    """The id of its section or event, `NO_ID` or `ANY_ROOM`. Empty if it is not one row."""
    is_held: bool = False
    """Whether its source no longer lists it."""

    @property
    def id(self) -> str:
        """For an operator to name it by. One row's doubts share it, from export to export."""
        if self.key == ANY_ROOM or self.warning == "group_missing":
            facts: object = self.key or self.evidence
        elif self.key == NO_ID:
            facts = self.room_id, self.people, self.first_day
        else:
            facts = self.room_id, self.key or self.evidence
        return private_key(repr((self.warning, facts)))[:8]

    def may_be(self, what: Meeting | Booking) -> bool:
        """Whether a class or booking starts when this row does, as far as that is known."""
        if isinstance(what, Booking):
            start = what.start.hour * 60 + what.start.minute
        elif self.days and what.days and set(self.days).isdisjoint(what.days):
            return False
        else:
            start = what.start_time
        is_at_its_time = self.start_time <= 0 or (start - self.start_time) % _HALF_A_DAY == 0
        return is_at_its_time and self.shares_a_date(what)

    def shares_a_date(self, what: Meeting | Booking) -> bool:
        """False only for a booking that is outside this row's dates."""
        if isinstance(what, Meeting) or not (self.first_day and self.last_day):
            return True
        return what.start.date() <= self.last_day and self.first_day <= what.end.date()

    @property
    def description(self) -> str:
        if self.warning == "group_missing":
            return f"it has no classes of {self.evidence}"
        return self.evidence.rstrip(".")


def may_mean_this_room(other_id: str) -> str:
    """The evidence of a doubt that a room of unclear name casts on another."""
    return f'"{other_id}" may mean this room'


def doubt_during_class(meeting: Meeting, room_id: str, warning: str, evidence: str) -> DoubtfulRow:
    """A doubt on a meeting's weekdays and at its times, whatever its dates."""
    times = (meeting.start_time, meeting.end_time) if meeting.minutes else (NO_TIME, NO_TIME)
    return DoubtfulRow(room_id, warning, evidence, meeting.enrollment, meeting.days, *times)


def at_likely_times(row: DoubtfulRow, days: str, start: int, end: int) -> list[DoubtfulRow]:
    """A broken row at the times at which it may meet, so that its fans run.

    An early time may have lost its PM, and one that cannot be read may be any.
    """
    if NO_TIME in (start, end):
        return [row._replace(days=days, start_time=0, end_time=MINUTES_A_DAY)]
    shifts = (0, _HALF_A_DAY) if start <= _LATEST_EVENING_START else (0,)
    return [
        row._replace(days=days, start_time=start + shift, end_time=(end + shift) % MINUTES_A_DAY)
        for shift in shifts
    ]


def doubt_during_booking(
    booking: Booking, room_id: str, warning: str, evidence: str
) -> DoubtfulRow:
    """A doubt at a booking's times; or on all its dates, if it lasts over a day."""
    start, end = booking.start, booking.end
    doubt = DoubtfulRow(room_id, warning, evidence, booking.people, first_day=start.date())
    if end - start > ONE_DAY:
        return doubt._replace(last_day=end.date())
    start_time, end_time = (clock.hour * 60 + clock.minute for clock in (start, end))
    return doubt._replace(start_time=start_time, end_time=end_time, last_day=start.date())
