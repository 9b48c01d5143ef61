"""The meetings of a class or a booking that are still to come."""

import datetime as dt
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.calendar import is_far_from_its_term, meeting_dates, season_days
from occupancy.bookings.source import DateRange
from occupancy.campus.moments import days_from
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import MINUTES_A_DAY, Meeting


class Occurrence(NamedTuple):
    """One meeting. Its times are minutes on the campus's clock since the year 1."""

    room_id: str
    start: int
    end: int


class Coming(NamedTuple):
    """All that ends after a time on the campus's clock."""

    campus: CampusSettings
    since: dt.datetime

    def includes(self, what: Meeting | Booking) -> bool:
        if isinstance(what, Booking):
            return what.end > self.since
        return self._dates(what) is not None

    def meetings(self, what: Meeting | Booking) -> float:
        """About how many meetings it has to come: at least one, if it has any."""
        if isinstance(what, Booking) or not (dates := self._dates(what)):
            return self.includes(what)
        return max(((dates[1] - dates[0]).days + 1) * len(what.days) / 7, 1)

    def occurrences(self, what: Meeting | Booking) -> list[Occurrence]:
        if isinstance(what, Booking):
            start, end = (_minute(each, 60 * each.hour + each.minute) for each in what[1:3])
            return [Occurrence(what.room_id, start, end)] if self.includes(what) else []
        dates, weekday = self._dates(what), self.campus.weekday
        days = days_from(*dates) if dates else ()
        every_day = what.is_one_off or not what.days
        starts = (_minute(d, what.start_time) for d in days if every_day or weekday(d) in what.days)
        minutes = what.minutes
        return [Occurrence(what.room_id, start, start + minutes) for start in starts]

    def _dates(self, meeting: Meeting) -> DateRange | None:
        """One that has no dates, or unlikely ones, may meet all through its term."""
        dates = meeting_dates(meeting, self.campus)
        if not dates or (meeting.start_date and is_far_from_its_term(meeting, self.campus)):
            dates = self.campus.term_dates.get(meeting.term) or season_days(meeting.term)
        today = self.since.date()
        return (max(dates[0], today), dates[1]) if dates and today <= dates[1] else None


def _minute(day: dt.date, minute: int) -> int:
    return day.toordinal() * MINUTES_A_DAY + minute
