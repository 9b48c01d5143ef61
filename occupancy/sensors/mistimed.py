"""Live readings whose time is off. They may be of the present, so they raise its air."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.sensors.readings import CLOCK_SKEW_SECONDS, COUNT_FRESH_SECONDS, HAND, Reading
from occupancy.wording import counted

MAX_CLOCK_ERROR_SECONDS = SECONDS_A_DAY
"""More than any wrong time zone gives. A stretch of older readings is taken for history."""


def as_arrived(
    batch: Iterable[Reading], held: Mapping[str, Sequence[Reading]], now: int
) -> list[Reading]:
    """The latest peak of each sensor whose newest reading is mistimed, dated now instead.

    A reading that is `held` already is a repeat, and is left out.
    """
    sensors = defaultdict(list)
    for reading in batch:
        sensors[reading.source, reading.at > now + CLOCK_SKEW_SECONDS].append(reading)
    found = []
    for (source, _), readings in sensors.items():
        newest = max(readings)
        if abs(now - newest.at) <= CLOCK_SKEW_SECONDS or _is_history(readings, now):
            continue
        own = (each for each in held.get(newest.room_id, ()) if each.source == source)
        known = {(each.at - each.seconds_late, each.value) for each in own}
        latest = (each for each in readings if newest.at - each.at < COUNT_FRESH_SECONDS)
        new = [each for each in latest if each.value and (each.at, each.value) not in known]
        if new:
            peak = max(new, key=lambda each: (each.value, each.at))
            found.append(peak._replace(at=now, seconds_late=now - peak.at))
    return found


def _is_history(readings: Sequence[Reading], now: int) -> bool:
    """A sensor whose clock has been reset sends a moment or two at a time, and no long stretch."""
    first, last = min(readings), max(readings)
    is_a_stretch = last.at - first.at > COUNT_FRESH_SECONDS
    return now - last.at >= MAX_CLOCK_ERROR_SECONDS and (is_a_stretch or last.sensor == HAND)


def clock_complaint(reading: Reading) -> str:
    """A sentence that says how far off the time of a reading from `as_arrived` was."""
    length = counted(abs(reading.seconds_late) // 60, "minute")
    return (
        f"{reading.room_id}: a {reading.kind} reading is dated {length} "
        f"{'before' if reading.seconds_late > 0 else 'after'} it came, and is taken for one of the "
        "present. Check the sensor's clock and time zone."
    )
