"""Between a campus's wall clock and moments, which are seconds since 1970."""

import datetime as dt

ONE_DAY = dt.timedelta(days=1)


def start_of(day: dt.date, zone: dt.tzinfo, minute: int = 0) -> int:
    """The moment at which the clock first shows a minute of the day, which may pass its end."""
    return int(_clock(day, zone, minute).timestamp())


def moments_of(day: dt.date, zone: dt.tzinfo, minute: int) -> tuple[int, int]:
    """Both moments that a minute can mean: they differ where a clock change repeats or skips it."""
    clock = _clock(day, zone, minute)
    return int(clock.timestamp()), int(clock.replace(fold=1).timestamp())


def on_the_clock(moment: int, zone: dt.tzinfo) -> dt.datetime:
    return dt.datetime.fromtimestamp(moment, zone)


def _clock(day: dt.date, zone: dt.tzinfo, minute: int) -> dt.datetime:
    return dt.datetime.combine(day, dt.time(), zone) + dt.timedelta(minutes=minute)
