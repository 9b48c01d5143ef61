"""Fills in a trend that was logged on change, where each value holds until the next row."""

import numpy as np

from occupancy.arrays import Ints
from occupancy.sensors.readings import Series

NO_VALUE = -1
"""Stands for a row on which the sensor had failed. It ends the value before it."""
_STEP_SECONDS = 10 * 60
_MAX_HOLD_SECONDS = 24 * 3600
"""A longer silence is more likely an outage than a steady value."""
_MAX_REPEATS, _MAX_ON_ONE_INTERVAL = 0.2, 0.7


def is_logged_on_change(series: Series, is_a_trend: bool) -> bool:
    """Whether a series has a row only when its value changes.

    Such a log seldom repeats a value, and keeps to no one interval. But the same is true of counts
    taken by hand, which say nothing of the hours between. So numbers are held only in a BMS's
    trend, and not in a table that names its own rooms.
    """
    if len(series.at) < 2 or np.mean(np.diff(series.values) == 0) > _MAX_REPEATS:
        return False
    _, rows = np.unique(np.round(np.diff(series.at) / 60), return_counts=True)
    is_irregular = bool(rows.max() < _MAX_ON_ONE_INTERVAL * rows.sum())
    if series.kind == "motion":
        return is_a_trend or is_irregular
    return is_a_trend and is_irregular


def filled(series: Series) -> Series:
    """The same series, with each value repeated every ten minutes until the next."""
    gaps = np.diff(series.at, append=series.at[-1] + 1)
    repeats: Ints = np.where(gaps > _MAX_HOLD_SECONDS, 1, -(-gaps // _STEP_SECONDS))
    steps = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    at = np.repeat(series.at, repeats) + steps * _STEP_SECONDS
    return series._replace(at=at, values=np.repeat(series.values, repeats))
