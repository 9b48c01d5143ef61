"""When CO2 was over a room's limit, and when that is more likely its sensor's fault."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Ints
from occupancy.sensors.readings import COUNT_FRESH_SECONDS, Reading, Series
from occupancy.sensors.runs import reading_ends, records, runs

CO2_HOLD_SECONDS = 20 * 60
"""A room keeps its full air this long after CO2 is back under its limit."""
CO2_SILENCE_SECONDS = 60 * 60
"""A room keeps its full air this long after a high reading that no other follows."""
STUCK_SECONDS = 12 * 3600
"""A sensor that stays high for so long is stuck: twelve hours of full air clear any room."""


class Exceedance(NamedTuple):
    """A stretch of high CO2: from the first reading over the limit to the first back under."""

    room_id: str
    start: int
    end: int
    peak_ppm: int
    limit_ppm: int
    readings: int
    is_stuck: bool


def exceedances(co2: Series, limits: Ints | int) -> list[Exceedance]:
    """Find each stretch over the limit. `limits` is one limit, or one for each reading."""
    is_over = co2.values > limits
    if not is_over.any():
        return []
    # Where a sensor falls silent, its last reading stands for its usual interval.
    usual = int(np.median(np.diff(co2.at))) if len(co2.at) > 1 else COUNT_FRESH_SECONDS
    ends = reading_ends(co2.at, CO2_SILENCE_SECONDS, min(usual, CO2_SILENCE_SECONDS))
    found = runs(co2.at, ends, is_over, co2.values)
    peak, limit = co2.values[found.worst], np.broadcast_to(limits, co2.at.shape)[found.worst]
    facts = peak, limit, found.readings, found.ends - found.starts >= STUCK_SECONDS
    return records(Exceedance, co2.room_id, found.starts, found.ends, *facts)


def is_stuck_high(co2: Series, limit: int) -> bool:
    """Whether a sensor's readings end in an exceedance that is too long to be true."""
    found = exceedances(co2, limit)
    return bool(found) and co2.values[-1] > limit and found[-1].is_stuck


def latest_co2(readings: Sequence[Reading]) -> Reading | None:
    """Of a room's readings in order of time, the highest of each CO2 sensor's last."""
    last = {each.source: each for each in readings if each.kind == "co2_ppm"}
    return max(last.values(), key=lambda each: each.value, default=None)
