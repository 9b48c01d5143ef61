"""How old a source is, and whether its age still matters."""

import datetime as dt
from typing import NamedTuple

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import on_the_clock, start_of


class Freshness(NamedTuple):
    age_seconds: int
    """Since its last export or fetch."""
    fresh_seconds: int
    """Until it is stale. 0 once it is."""
    is_past: bool
    """True once it speaks for no day still to come."""

    @property
    def is_stale(self) -> bool:
        return self.fresh_seconds == 0


def freshness(source: Source, timetable: Timetable, now: int) -> Freshness:
    zone = timetable.campus.zone
    return Freshness(
        age_seconds=now - (source.synced or start_of(source.exported, zone)),
        fresh_seconds=max(Coverage(timetable).stale_from(source) - now, 0),
        is_past=_is_past(source, timetable, on_the_clock(now, zone).date()),
    )


def _is_past(source: Source, timetable: Timetable, today: dt.date) -> bool:
    campus = timetable.campus
    periods_to_come = (period for period in campus.periods.values() if today <= period.end)
    is_named = any(source.name in period.sources for period in periods_to_come)
    if is_named or Coverage(timetable).goes_on(source):
        return False
    is_latest_term = source.name == next(reversed(timetable.terms), None)
    if is_latest_term and source.name not in campus.terms:  # nothing says when it ends
        return False
    days = timetable.calendar.possible_days(source)
    return days is None or days[1] < today
