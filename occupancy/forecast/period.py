"""A stretch of time with one answer."""

from collections.abc import Iterable
from typing import NamedTuple

from occupancy.meeting import Forecast


class Period(NamedTuple):
    """From `start` up to `end`, in seconds since 1970."""

    start: int
    end: int
    forecast: Forecast
    occupied: bool = True


def joined(periods: Iterable[Period]) -> list[Period]:
    """Consecutive periods, with neighbours that give the same answer made one."""
    whole: list[Period] = []
    for period in periods:
        if whole and whole[-1][2:] == period[2:]:
            whole[-1] = whole[-1]._replace(end=period.end)
        else:
            whole.append(period)
    return whole
