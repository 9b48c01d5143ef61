"""Between a campus's wall clock and moments, which are seconds since 1970."""

import datetime as dt

ONE_DAY = dt.timedelta(days=1)


def moments_of(day: dt.date, minute: int, zone: dt.tzinfo) -> tuple[int, int]:
    """The earliest and the latest moment that a wall-clock time can mean.

    They differ only in the hour that a clock change repeats or skips. `minute` may pass the day's end.
    """
    clock = dt.datetime.combine(day, dt.time(), zone) + dt.timedelta(minutes=minute)
    first, second = int(clock.timestamp()), int(clock.replace(fold=1).timestamp())
    return min(first, second), max(first, second)


def start_of(day: dt.date, zone: dt.tzinfo, minute: int = 0) -> int:
    """The moment at which the clock first shows this minute of the day, or jumps past it."""
    clock = dt.datetime.combine(day, dt.time(), zone) + dt.timedelta(minutes=minute)
    return int(clock.timestamp())


def on_the_clock(moment: int, zone: dt.tzinfo) -> dt.datetime:
    return dt.datetime.fromtimestamp(moment, zone)
