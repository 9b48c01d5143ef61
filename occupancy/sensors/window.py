"""The stretch of time that a listing, a deletion or an audit covers."""

import datetime as dt
from typing import NamedTuple

from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.errors import BadInput
from occupancy.sensors.readings import FOREVER

_LAST_MOMENT = 2**33  # in the 23rd century, and so after any reading


class Window(NamedTuple):
    """From `start` up to `end`, in seconds since 1970."""

    start: int = 0
    end: int = FOREVER

    @classmethod
    def of(cls, first: dt.date | None, last: dt.date | None, zone: dt.tzinfo) -> "Window":
        """The window from `first` to `last`, both included. Each is a day, a time, or None."""
        start = _moment(first, zone) if first else 0
        if isinstance(last, dt.datetime):
            end = _moment(last, zone) + 1
        else:
            end = start_of(last + ONE_DAY, zone) if last else FOREVER
        if end <= start:
            raise BadInput(f"`to` is {last}, which is before `from`. Swap them.")
        return cls(start, end)

    def on_the_clock(self, zone: dt.tzinfo) -> tuple[dt.datetime, dt.datetime]:
        """Its ends as the campus's clock shows them."""
        start, end = (on_the_clock(min(each, _LAST_MOMENT), zone) for each in self)
        return start.replace(tzinfo=None), end.replace(tzinfo=None)


def day_or_time(text: object) -> dt.date:
    """Read `2025-09-08` or `2025-09-08T10:30`, with or without an offset."""
    try:
        # In a query string, an offset's unescaped "+" arrives as a space.
        day, time = str(text)[:10], str(text)[11:].replace(" ", "+").upper()
        if str(text)[10:11] not in ("", "T", "t", " "):
            raise ValueError
        found = dt.date.fromisoformat(day)
        if time:
            found = dt.datetime.combine(found, dt.time.fromisoformat(time))
    except ValueError:
        raise ValueError("Give a date or a time, like 2025-09-08 or 2025-09-08T10:30") from None
    if not 1970 <= found.year < 2200:
        raise ValueError("Give a year from 1970 to 2199")
    return found


def _moment(when: dt.date, zone: dt.tzinfo) -> int:
    if isinstance(when, dt.datetime):
        return int(when.replace(tzinfo=when.tzinfo or zone).timestamp())
    return start_of(when, zone)
