"""Live readings whose time is off. They may be of the present, so they raise its air."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.sensors.readings import CLOCK_SKEW_SECONDS, COUNT_FRESH_SECONDS, Reading
from occupancy.wording import counted

MAX_CLOCK_ERROR_SECONDS = SECONDS_A_DAY
"""More than any wrong time zone gives. What is older is taken for history."""
_RESET_BEFORE = 1_577_836_800
"""The start of 2020. A live reading from before then is of a clock that a power cut has reset."""


def as_arrived(
    batch: Iterable[Reading], held: Mapping[str, Sequence[Reading]], now: int
) -> list[Reading]:
    """The latest peak of each sensor whose newest reading is mistimed, dated now instead.

    A reading that is `held` already is a repeat, and is left out.
    """
    sensors = defaultdict(list)
    for reading in batch:
        if abs(now - reading.at) < MAX_CLOCK_ERROR_SECONDS or reading.at < _RESET_BEFORE < now:
            sensors[reading.source, reading.at > now + CLOCK_SKEW_SECONDS].append(reading)
    found = []
    for (source, _), readings in sensors.items():
        newest = max(readings)
        if abs(now - newest.at) <= CLOCK_SKEW_SECONDS:
            continue
        own = (each for each in held.get(newest.room_id, ()) if each.source == source)
        known = {(each.at - each.seconds_late, each.value) for each in own}
        latest = (each for each in readings if newest.at - each.at < COUNT_FRESH_SECONDS)
        new = [each for each in latest if each.value and (each.at, each.value) not in known]
        if new:
            peak = max(new, key=lambda each: (each.value, each.at))
            found.append(peak._replace(at=now, seconds_late=now - peak.at))
    return found


def clock_complaint(reading: Reading) -> str:
    """A sentence that says how far off the time of a reading from `as_arrived` was."""
    length = counted(abs(reading.seconds_late) // 60, "minute")
    return (
        f"{reading.room_id}: a {reading.kind} reading is dated {length} "
        f"{'before' if reading.seconds_late > 0 else 'after'} it came, and is taken for one of the "
        "present. Check the sensor's clock and time zone."
    )
