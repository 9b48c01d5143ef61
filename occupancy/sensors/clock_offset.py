"""Tells when a sensor's clock is plainly hours off the timetable."""

import numpy as np
from numpy.typing import NDArray

from occupancy.arrays import Ints
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, on_the_clock, start_of
from occupancy.sensors.readings import AIRFLOW, Series
from occupancy.wording import counted

_SLOT_SECONDS = 15 * 60
_SLOTS_AN_HOUR = 3600 // _SLOT_SECONDS
_DAYS = 28
_MAX_HOURS = 14
_MIN_CLASSES = 5
_MIN_CORRELATION, _MIN_GAIN = 0.5, 0.2
_CO2_LEFT_AFTER_A_SLOT = 0.6
"""The share that two air changes an hour leave. The true rate matters little here."""

_Slots = NDArray[np.float64]


def clock_warning(series: Series, timetable: Timetable) -> str | None:
    """A sentence for the user if a sensor's clock is plainly off, or else None."""
    if not (hours := hours_off(series, timetable)):
        return None
    length = counted(abs(hours), "hour")
    return (
        f"{series.room_id}: its {series.kind} readings come {length} "
        f"{'after' if hours > 0 else 'before'} its classes. Check the sensor's clock and time zone."
    )


def hours_off(series: Series, timetable: Timetable) -> int:
    """By how many hours the last four weeks' readings follow the classes. 0 unless it is plain.

    It is plain when the readings, moved by whole hours, rise and fall with the classes, and do so
    far better than where they are.
    """
    if not (len(series.at) and timetable.campus.timezone and series.room_id in timetable.rooms):
        return 0
    if series.kind == AIRFLOW:
        return 0
    recent = series.between(series.at[-1] - _DAYS * SECONDS_A_DAY, series.at[-1] + 1)
    slots, presence = _presence(recent)
    margin = _MAX_HOURS * _SLOTS_AN_HOUR
    first = int(recent.at[0]) // _SLOT_SECONDS - margin
    end = int(recent.at[-1]) // _SLOT_SECONDS + margin + 1
    booked, classes = _booked(series.room_id, first, end, timetable)
    if classes < _MIN_CLASSES or len(slots) < 2:
        return 0
    fits = {
        hours: _correlation(presence, booked[slots - first - hours * _SLOTS_AN_HOUR])
        for hours in range(-_MAX_HOURS, _MAX_HOURS + 1)
    }
    best = max(fits, key=lambda hours: (fits[hours], -abs(hours)))
    return best if fits[best] >= max(_MIN_CORRELATION, fits[0] + _MIN_GAIN) else 0


def _presence(series: Series) -> tuple[Ints, _Slots]:
    """The slots that have readings, each with a number that grows with the people present."""
    slots, slot_of = np.unique(series.at // _SLOT_SECONDS, return_inverse=True)
    means = np.bincount(slot_of, series.values) / np.bincount(slot_of)
    if series.kind != "co2_ppm":
        return slots, np.sqrt(means)
    # CO2 lags the people, but what they add to it does not.
    above = means - means.min()
    added = above[1:] - above[:-1] * _CO2_LEFT_AFTER_A_SLOT ** np.diff(slots)
    return slots[1:], np.sqrt(added.clip(min=0))


def _booked(room_id: str, first: int, end: int, timetable: Timetable) -> tuple[_Slots, int]:
    """For each slot from `first` up to `end`, 1 if it has a class; and how many classes."""
    zone, booked, classes = timetable.campus.zone, np.zeros(end - first), 0
    day = on_the_clock(first * _SLOT_SECONDS, zone).date()
    while start_of(day, zone) < end * _SLOT_SECONDS:
        for meeting in timetable.classes_on(room_id, day):
            start = start_of(day, zone, meeting.start_time) / _SLOT_SECONDS - first
            length = meeting.minutes * 60 / _SLOT_SECONDS
            booked[max(round(start), 0) : max(round(start + length), 0)] = 1
            classes += 1
        day += ONE_DAY
    return booked, classes


def _correlation(one: _Slots, other: _Slots) -> float:
    one, other = one - one.mean(), other - other.mean()
    spread = np.sqrt((one @ one) * (other @ other))
    return float(one @ other / spread) if spread > 1e-9 else 0.0
