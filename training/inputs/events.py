"""What a calendar or a table of bookings lists, before its places are matched to rooms."""

import datetime as dt
import re
from collections.abc import Callable
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.source import DateRange
from occupancy.campus.moments import ONE_DAY
from occupancy.errors import BadInput

MAX_BYTES = 250_000_000
"""The largest calendar: a reply once it is unpacked, or a file."""
MAX_EVENTS = 500_000
LONG_AGO = dt.datetime(1970, 1, 1)
FOR_EVER = dt.datetime(2200, 1, 1)
MIN_OPEN_ENDED = dt.timedelta(hours=3)
REVERSED = "ends before it starts"

_KINDS = {
    "exam": re.compile(r"exam(ination)?s?|finals?|midterms?|test(s|ing)?"),
    "class": re.compile(r"class(es)?|courses?|sections?|academic"),
}
_QUALIFIER = re.compile(
    r"common|credit|departmental|discussion|evening|for|lab(oratory)?|lecture|make|makeup|"
    r"regular|scheduled|seminar|up|written"
)


class FeedError(BadInput):
    """A calendar that cannot be fetched or read. No message holds an address or a title."""


class Event(NamedTuple):
    """One occurrence in one place."""

    place: str
    booking: Booking
    """Its times and size. It has no room yet."""
    key: str = ""
    """The calendar's id for it, which all occurrences of a series share."""
    other_name: str = ""
    """A second name for the place, such as 25Live's formal one."""
    is_cancelled: bool = False
    flaw: str = ""
    """Why its times cannot be trusted. The booking then spans all the days that it may touch."""
    likely: tuple[dt.datetime, dt.datetime] | None = None
    """The start and end that a flawed event most likely has, if its start can be read."""
    mentions: Callable[[], str] = str
    """Gives its other text, which may name a room. That is never kept or shown."""
    resources: str = ""
    """What else it books, which may be a further room. That is never kept or shown either."""
    is_sized: bool = False
    """Whether its size is a table's, and so is believed however large it is."""
    is_repeat: bool = False
    """Whether an earlier row has booked the same."""
    file: int = 0
    row: int = 0
    """Its number among its file's rows or events."""


class DayWindow(NamedTuple):
    """The days to read, on a campus's clock."""

    days: DateRange
    zone: dt.tzinfo

    @property
    def start(self) -> dt.datetime:
        return dt.datetime.combine(self.days[0], dt.time())

    @property
    def end(self) -> dt.datetime:
        return dt.datetime.combine(self.days[1] + ONE_DAY, dt.time())

    def clock(self, time: dt.date) -> dt.datetime:
        """A time on the campus's wall clock. A date is its midnight, and no zone means local."""
        if not LONG_AGO.year <= time.year < FOR_EVER.year:
            return LONG_AGO if time.year < LONG_AGO.year else FOR_EVER
        if not isinstance(time, dt.datetime):
            return dt.datetime.combine(time, dt.time())
        return time.astimezone(self.zone).replace(tzinfo=None) if time.tzinfo else time


def kind_of(category: str) -> str:
    """`exam`, `class` or `event`, from the calendar's own name for it.

    Any word that belongs to neither of the first two makes it an event, as in `Class Reunion`.
    """
    words = [w for w in re.findall(r"[^\W\d]+", category.lower()) if not _QUALIFIER.fullmatch(w)]
    kinds = {next((k for k, own in _KINDS.items() if own.fullmatch(w)), "event") for w in words}
    return next((kind for kind in ("event", *_KINDS) if kind in kinds), "event")


def timed(event: Event, starts: dt.date, ends: dt.date, window: DayWindow) -> Event:
    """The event with the calendar's times. Those that make no sense get their safe reading."""
    start, end = window.clock(starts), window.clock(ends)
    if end <= start:  # the clock can hide an event's length, in the hour that it repeats
        end = start + (_in_utc(ends, window) - _in_utc(starts, window))
    if end < start:
        overnight = _between(event, start, start + (end - start) % ONE_DAY)
        return flawed(keeping_likely_times(overnight), REVERSED, end, start + ONE_DAY)
    return _between(event, start, end)


def _between(event: Event, start: dt.datetime, end: dt.datetime) -> Event:
    if end == start:  # no end is known, so it takes the rest of the day
        midnight = dt.datetime.combine(start.date() + ONE_DAY, dt.time())
        end = max(midnight, start + MIN_OPEN_ENDED)
    return event._replace(booking=event.booking._replace(start=start, end=end))


def _in_utc(time: dt.date, window: DayWindow) -> dt.datetime:
    return window.clock(time).replace(tzinfo=window.zone).astimezone(dt.UTC)


def flawed(
    event: Event, flaw: str, start: dt.datetime = LONG_AGO, end: dt.datetime = FOR_EVER
) -> Event:
    """The event marked with a flaw, as lying anywhere between two moments."""
    return event._replace(booking=event.booking._replace(start=start, end=end), flaw=flaw)


def keeping_likely_times(event: Event) -> Event:
    """The event with its present times noted as the likely ones, before it is `flawed`."""
    return event._replace(likely=event.likely or (event.booking.start, event.booking.end))


def blank_booking(kind: str, people: int = 0, registered: int = 0) -> Booking:
    """A booking to be completed by `timed` or `flawed`."""
    return Booking("", FOR_EVER, FOR_EVER, people, kind, registered)


def check_count(events: int) -> None:
    if events > MAX_EVENTS:
        raise FeedError(f"it lists over {MAX_EVENTS:,} bookings. Split it into several")
