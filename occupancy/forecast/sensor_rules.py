"""How fresh sensor readings raise a room's answer. None ever lowers it."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter

from occupancy.forecast.period import Period
from occupancy.meeting import exactly
from occupancy.sensors.readings import COUNT_FRESH_SECONDS, Count

_WHEN = attrgetter("at")


def with_counts(expected: Period, counts: Sequence[Count], at: int) -> Period:
    """The answer from a moment on, up to where it may next change. `counts` are in time order."""
    _, end, forecast, occupied = expected
    counted = fresh_until = 0
    for count in counts[bisect_right(counts, at - COUNT_FRESH_SECONDS, key=_WHEN) :]:
        if at < count.at:
            end = min(end, count.at)
            break
        if count.headcount >= counted:
            counted, fresh_until = count.headcount, count.at + COUNT_FRESH_SECONDS
    if counted > forecast.upper:
        return Period(at, min(end, fresh_until), exactly(counted, "live_count"))
    if counted and not occupied:
        return Period(at, min(end, fresh_until), forecast)
    return Period(at, end, forecast, occupied)
