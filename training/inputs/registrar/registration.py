"""Whether a term's enrolment is settled, or registration was still open at the export."""

import datetime as dt
from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.bookings.timetable import Timetable
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import season_of
from training.inputs.export_dates import Export

# For a term with no dates: by when such a term has begun, and by when it has ended.
_USUAL_DATES = {
    "winter": ((1, 10), (3, 31)),
    "spring": ((2, 1), (6, 15)),
    "summer": ((7, 1), (8, 31)),
    "fall": ((9, 8), (12, 23)),
}
_PEOPLE = ["enrollment", "enrollment_cap", "room_capacity"]


class _Uptake(NamedTuple):
    empty: float
    """Share of meetings that nobody has joined."""
    fill: float
    """Median enrolment over the cap or the seats, among the others."""


_ORDINARY = _Uptake(empty=0.25, fill=0.4)


def unsettled_terms(
    meetings: pd.DataFrame, stored: Timetable, exports: Mapping[str, Export]
) -> dict[str, str]:
    """The terms of these meetings that are not settled, each with the reason."""
    columns = meetings[["term", "start_date", "end_date", *_PEOPLE]]
    terms = {str(name): rows for name, rows in columns.groupby("term", observed=True)}
    uptakes = {
        name: _uptake(pd.DataFrame(term.meetings))
        for name, term in stored.terms.items()
        if term.meetings and term.meetings[0].settled
    } | {name: _uptake(rows) for name, rows in terms.items()}
    reasons = {
        name: _too_early(name, rows, stored.campus, exports[name])
        or _half_registered(name, uptakes)
        for name, rows in terms.items()
    }
    return {name: reason for name, reason in reasons.items() if reason}


def _too_early(name: str, rows: pd.DataFrame, campus: CampusSettings, export: Export) -> str:
    dates = np.column_stack([rows["start_date"], rows["end_date"]])
    dates = dates[dates.all(axis=1)]
    if term := campus.terms.get(name):
        first, last = term.start, term.end
    elif 2 * len(dates) > len(rows):
        first, last = (dt.date.fromordinal(int(day)) for day in np.median(dates, axis=0))
    elif name:
        first, last = (dt.date(int(name[:4]), *day) for day in _USUAL_DATES[season_of(name)])
    else:
        return ""
    if export.date < first:
        return "it was exported before its first day"
    if not export.is_sure and campus.today() <= last:
        return "it has not ended; if it has begun, give the export's date with --as-of"
    return ""


def _uptake(rows: pd.DataFrame) -> _Uptake:
    enrolled, cap, seats = rows[_PEOPLE].to_numpy().T
    fills = (enrolled / np.where(cap > 0, np.minimum(cap, seats), seats))[enrolled > 0]
    fills = fills.clip(max=1)  # a full term is not half of one whose rooms are overfull
    return _Uptake(float(np.mean(enrolled == 0)), float(np.median(fills)) if len(fills) else 0)


def _half_registered(name: str, uptakes: dict[str, _Uptake]) -> str:
    """Why a term looks half-registered, beside others of its season if any. Empty if not."""
    others = {other: uptake for other, uptake in uptakes.items() if other != name}
    alike = [uptake for other, uptake in others.items() if season_of(other) == season_of(name)]
    usual = _Uptake(*map(median, zip(*alike or others.values() or [_ORDINARY], strict=True)))
    own = uptakes[name]
    if own.empty > usual.empty + 0.25 or own.empty == 1:
        return f"it looks half-registered, with {own.empty:.0%} of meetings empty"
    if own.fill < usual.fill * (0.5 if season_of(name) == "summer" or not others else 0.65):
        return f"it looks half-registered, with classes {own.fill:.0%} full"
    return ""
