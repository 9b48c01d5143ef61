"""Between a campus's wall clock and moments, which are seconds since 1970."""

import datetime as dt
from collections.abc import Iterator
from functools import lru_cache

ONE_DAY = dt.timedelta(days=1)
SECONDS_A_DAY = 86_400


@lru_cache(maxsize=1 << 14)
def start_of(day: dt.date, zone: dt.tzinfo, minute: int = 0) -> int:
    """The moment at which the clock first shows a minute of the day, which may pass its end."""
    clock = dt.datetime.combine(day, dt.time(), zone) + dt.timedelta(minutes=minute)
    return int(clock.timestamp())


def span_of(start: dt.datetime, end: dt.datetime, zone: dt.tzinfo) -> tuple[int, int]:
    """The moments of two clock times. Where a clock change makes one unclear, the wider span."""
    starts, ends = (
        [int(clock.replace(tzinfo=zone, fold=fold).timestamp()) for fold in (0, 1)]
        for clock in (start, end)
    )
    return min(starts), max(ends)


@lru_cache(maxsize=1 << 14)
def span_on(day: dt.date, start: int, end: int, zone: dt.tzinfo) -> tuple[int, int]:
    """As `span_of`, for two minutes of a day, which may pass its end."""
    midnight, minute = dt.datetime.combine(day, dt.time()), dt.timedelta(minutes=1)
    return span_of(midnight + start * minute, midnight + end * minute, zone)


def days_from(first: dt.date, last: dt.date) -> Iterator[dt.date]:
    """Every date from the first to the last, both included."""
    return map(dt.date.fromordinal, range(first.toordinal(), last.toordinal() + 1))


def on_the_clock(moment: int, zone: dt.tzinfo) -> dt.datetime:
    return dt.datetime.fromtimestamp(moment, zone)
