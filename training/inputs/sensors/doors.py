"""Door counters, which count those who come and go, and not those who are in a room."""

import datetime as dt

import numpy as np
import pandas as pd

from occupancy.arrays import Floats, Ints
from occupancy.campus.moments import SECONDS_A_DAY

_MIN_RISES, _MANY_PEOPLE = 6, 150
_DAY_STARTS = pd.Timedelta(hours=4)


def is_running_total(at: Ints, numbers: Floats) -> bool:
    """Whether numbers keep rising, and fall only to nothing, about once a day."""
    values = numbers[np.argsort(at, kind="stable")]
    steps = np.diff(values)
    after_falls, days = values[1:][steps < 0], np.ptp(at) / SECONDS_A_DAY if len(at) else 0
    highest = values.max(initial=0)
    are_resets = (after_falls <= highest / 20).all() and len(after_falls) <= days + 0.5
    fewest = _MIN_RISES / 2 if highest >= _MANY_PEOPLE else _MIN_RISES
    return bool(are_resets and (steps > 0).sum() >= fewest * (1 + len(after_falls)))


def people_inside(at: Ints, entries: Floats, exits: Floats, zone: dt.tzinfo) -> Floats:
    """Those who have come in since 04:00 and not left, from counts or from running totals."""
    table = pd.DataFrame({"entries": entries, "exits": exits}).iloc[np.argsort(at, kind="stable")]
    if is_running_total(at, entries):
        steps = table.diff()
        table = steps.mask(steps < 0, table).fillna(0)
        table.iloc[0, 0] = max(entries[table.index[0]] - exits[table.index[0]], 0)
    clocks = pd.to_datetime(at[table.index], unit="s", utc=True).tz_convert(zone)
    days = (clocks - _DAY_STARTS).date
    balance = (table["entries"] - table["exits"]).groupby(days).cumsum()
    inside = balance - balance.groupby(days).cummin().clip(upper=0)  # nobody leaves an empty room
    return inside.sort_index().to_numpy(float)
