"""From a sheet of counts at moments to rows with `at`, in seconds since 1970."""

import re

import numpy as np
import pandas as pd

from training.tables.categories import distinct
from training.tables.cells.dates import (
    DATE,
    EPOCH_DAY,
    SPREADSHEET_DAY_ZERO,
    is_day_first,
    read_date,
)
from training.tables.cells.times import read_time
from training.tables.rows import Rows

_OFFSET = re.compile(r" ?(?:Z|UTC|GMT|([-+])(\d\d):?(\d\d)?)$", re.IGNORECASE)
_SECONDS = re.compile(r"\d:\d\d:(\d\d)")
_CAMPUS_TIME = -1  # no offset is one second


def read_readings(rows: Rows) -> pd.DataFrame:
    """`offset` is the one that the file gave, in seconds, or 0."""
    table, campus = rows.table, rows.campus
    rows.read_rooms()
    rows.numbers("headcount")
    fields = ["timestamp"] if rows.layout.has("timestamp") else ["start_date", "start_time"]
    cells = (" ".join(cell) for cell in distinct(table, fields)[0])
    day_first = is_day_first(cells, campus.files.date_order, str(rows.layout.sheet))
    stamps, codes = rows.read(fields, _Stamps(day_first).read, (0, 0))
    clock, offset = np.array(stamps, np.int64).T
    local = pd.to_datetime(clock, unit="s").tz_localize(
        campus.zone, ambiguous=np.ones(len(clock), bool), nonexistent="shift_forward"
    )
    is_local = offset == _CAMPUS_TIME
    table["at"] = np.where(is_local, local.as_unit("s").astype("int64"), clock - offset)[codes]
    table["offset"] = np.where(is_local, 0, offset)[codes]
    table["campus_of_room"] = True

    in_a_room = (table["room"] != "").to_numpy()
    whole = ~rows.broken(in_a_room)
    counted = (table["headcount"] >= 0).to_numpy()
    rows.summary.leave_out("no room", table[whole & ~in_a_room])
    rows.summary.leave_out("no count", table[whole & in_a_room & ~counted])
    return table[whole & in_a_room & counted]


class _Stamps:
    """Timestamps are many, but their dates and their times are few, so each is read once."""

    def __init__(self, day_first: bool) -> None:
        self._day_first = day_first
        self._days: dict[str, int] = {}
        self._times: dict[str, tuple[int, int]] = {}

    def read(self, *cells: str) -> tuple[int, int]:
        """Seconds since 1970 on the clock that is shown, and that clock's offset."""
        text = " ".join(cells)
        if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", text):
            return int(text[:10]), 0
        if re.fullmatch(r"\d{5}(\.\d+)?", text):
            days = float(text) + SPREADSHEET_DAY_ZERO.toordinal() - EPOCH_DAY
            return round(days * 86_400), _CAMPUS_TIME
        if not (found := DATE.search(text)):
            raise ValueError("it is not a date and time, such as 2025-09-08T10:30")
        day, time = found[0], text[found.end() :]
        if day not in self._days:
            self._days[day] = (read_date(day, self._day_first) - EPOCH_DAY) * 86_400
        if time not in self._times:
            self._times[time] = _time_and_offset(time)
        seconds, offset = self._times[time]
        return self._days[day] + seconds, offset


def _time_and_offset(text: str) -> tuple[int, int]:
    offset = _CAMPUS_TIME
    if zone := _OFFSET.search(text):
        sign = -1 if zone[1] == "-" else 1
        offset = sign * (int(zone[2] or 0) * 3600 + int(zone[3] or 0) * 60)
    seconds = _SECONDS.search(text)
    minutes = max(read_time(_OFFSET.sub("", text).strip(" Tt,")), 0)
    return minutes * 60 + (int(seconds[1]) if seconds else 0), offset
