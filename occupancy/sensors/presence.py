"""Which of a room's sensors have proved that they see its people, and so may call it quiet."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import (
    ONE_DAY,
    SECONDS_A_DAY,
    days_from,
    on_the_clock,
    span_of,
    start_of,
)
from occupancy.sensors.hand_counts import checks_of, hand_and_counter
from occupancy.sensors.readings import (
    COUNT_FRESH_SECONDS,
    FOREVER,
    HAND,
    CountedMeeting,
    Kind,
    Series,
)

PRESENCE_KINDS: tuple[Kind, ...] = ("headcount", "motion", "devices")
_CLASSES_JUDGED, MAX_MISSED = 10, 1
"""A sensor is judged by so many of the room's last classes, and may have missed so many."""
RECENT_DAYS = 14
"""A proven sensor has also seen somebody within so many days."""
STRAY_DEVICES = 2
"""So few devices may be no people: left behind, or a printer that sleeps and wakes."""
_LOOK_BACK_DAYS = 120
_VALID_SECONDS = 3600
_ARRIVAL_SECONDS = 5 * 60
"""So early in a class, a sensor may still see the class before, or the corridor."""
_MIN_SHARE_SEEN = 0.1
"""The share of a class that a sensor must find. Below it, it would miss those who drop in."""
_NIGHT_MINUTES = (60, 5 * 60)
_NIGHTS = 3
_MAX_IDLE_SHARE = 1 / 3
"""Devices at night, as a share of the seats. More may be people, and hide as many by day."""

SensorKey = tuple[Kind, str]
"""A sensor's kind and name."""


class HeldClass(NamedTuple):
    """One meeting of a class, with the people whom its source lists."""

    start: int
    end: int
    people: int

    @property
    def first_half(self) -> tuple[int, int]:
        """When a sensor must see the class. One that is later is too slow for a vacant room."""
        start = self.start + _ARRIVAL_SECONDS
        return start, max((self.start + self.end) // 2, start + COUNT_FRESH_SECONDS)


class SensorVerdict(NamedTuple):
    """What a sensor's past says of it."""

    night_level: int
    """What it reads at night: for Wi-Fi, the printers and the like."""
    lowest: int
    """The least that it has read in the last day."""
    classes_seen: int
    saw_somebody: bool
    """Whether it did in the last `RECENT_DAYS`."""
    is_proven: bool


class Presence(NamedTuple):
    """The verdicts on a room's sensors. After `until` they prove nothing."""

    verdicts: Mapping[SensorKey, SensorVerdict]
    until: int
    undercounts: bool = False
    """Whether its counter, or a forecast from counts, fell short of the latest hand count."""

    @property
    def proven(self) -> list[SensorKey]:
        """The sensors of each kind in which all that see anybody are proven.

        Two that each watch half of a room are of no use apart.
        """
        verdicts = self.verdicts.items()
        failed = {kind for (kind, _), v in verdicts if v.saw_somebody and not v.is_proven}
        return [key for key, verdict in verdicts if verdict.is_proven and key[0] not in failed]

    def idle_level(self, kind: Kind, sensor: str, lowest: int = FOREVER) -> int:
        """What a sensor reads with nobody there, given the lowest that it has read of late.

        Nights that are well above its lowest were not empty, and so prove nothing.
        """
        if not (verdict := self.verdicts.get((kind, sensor))):
            return 0
        lowest = min(lowest, verdict.lowest)
        return verdict.night_level if verdict.night_level <= lowest + STRAY_DEVICES else lowest


UNJUDGED = Presence({}, 0)


def classes_around(room_id: str, at: int, timetable: Timetable) -> tuple[list[HeldClass], int]:
    """A room's last classes that have ended by a moment, and until when they stay its last."""
    until, today = at + _VALID_SECONDS, on_the_clock(at, timetable.campus.zone).date()
    days = (today - n * ONE_DAY for n in range(-1, _LOOK_BACK_DAYS))
    ended: list[HeldClass] = []
    for each in (found for day in days for found in _latest_first(room_id, day, timetable)):
        if each.end > at:
            until = min(until, each.end)
        else:
            ended.append(each)
        if len(ended) == _CLASSES_JUDGED:
            break
    return ended, until


def first_needed(classes: Sequence[HeldClass], at: int) -> int:
    """The moment from which `judge` needs the readings."""
    starts = (each.start for each in classes if len(classes) == _CLASSES_JUDGED)
    return min([at - RECENT_DAYS * SECONDS_A_DAY, *starts])


def judge(
    sensors: Sequence[Series], classes: Sequence[HeldClass], seats: int, at: int, zone: dt.tzinfo
) -> dict[SensorKey, SensorVerdict]:
    """A verdict on each sensor as of a moment. A class in which it was silent is one it missed.

    One that has seen nobody since people were last known to be there may have just died.
    """
    by_hand = [t for e in sensors if e.sensor == HAND for t in e.at[e.values > 0].tolist()]
    last_known = max(
        [each.start + _ARRIVAL_SECONDS for each in classes]
        + [moment - COUNT_FRESH_SECONDS for moment in by_hand],
        default=0,
    )
    sensors = [each for each in sensors if each.sensor != HAND]
    recent = at - RECENT_DAYS * SECONDS_A_DAY, at + 1
    idle = [idle_level(each.between(*recent), zone) for each in sensors]
    verdicts = {}
    for own, level in zip(sensors, idle, strict=True):
        alike = [n for each, n in zip(sensors, idle, strict=True) if each.kind == own.kind]
        share = 0 if own.kind == "motion" else _MIN_SHARE_SEEN / len(alike)
        seen = sum(
            _peak(own, *each.first_half) - level >= max(share * each.people, 1) for each in classes
        )
        saw_somebody = _peak(own, *recent) > level
        is_alive = saw_somebody and _peak(own, last_known, at + 1) > level
        is_sure = is_alive and sum(alike) <= _MAX_IDLE_SHARE * seats
        is_proven = is_sure and seen >= _CLASSES_JUDGED - MAX_MISSED
        lowest = own.between(at - SECONDS_A_DAY, at + 1).values.min(initial=level)
        verdict = SensorVerdict(level, int(lowest), seen, saw_somebody, is_proven)
        verdicts[own.kind, own.sensor] = verdict
    return verdicts


def undercounts(
    room_id: str, sensors: Sequence[Series], meetings: Sequence[CountedMeeting], zone: dt.tzinfo
) -> bool:
    """Whether a room's counter fell short of the latest hand count."""
    checks = checks_of(*hand_and_counter(room_id, sensors), meetings, zone)
    return any(not last.agrees and last.by_counter < last.by_hand for last in checks[-1:])


def idle_level(series: Series, zone: dt.tzinfo) -> int:
    """The devices of an empty room: the most in the emptiest of its last three nights.

    It is 0 before there are three, since a new sensor's first nights may have had people.
    """
    if series.kind != "devices" or not len(series.at):
        return 0
    first, last = (on_the_clock(int(at), zone).date() for at in series.at[[0, -1]])
    nights = (
        series.between(*(start_of(day, zone, minute) for minute in _NIGHT_MINUTES)).values
        for day in days_from(first, last)
    )
    peaks = [int(night.max()) for night in nights if len(night)]
    return min(peaks[-_NIGHTS:]) if len(peaks) >= _NIGHTS else 0


def _peak(series: Series, start: int, end: int) -> int:
    return int(series.between(start, end).values.max(initial=0))


def _latest_first(room_id: str, day: dt.date, timetable: Timetable) -> list[HeldClass]:
    """A day's classes, by the registrar or by a feed. Those that overlap are one."""
    calendar, zone = timetable.calendar, timetable.campus.zone
    found = []
    for each in calendar.classes_on(room_id, day):
        start = start_of(day, zone, each.what.start_time)
        found.append(HeldClass(start, start + 60 * each.what.minutes, each.what.people))
    for placed in calendar.bookings_on(room_id, day):
        if placed.what.kind == "class":
            found.append(HeldClass(*span_of(*placed.what.event_times, zone), placed.what.people))
    apart: list[HeldClass] = []
    for one in sorted(found, reverse=True):
        if not apart or one.end <= apart[-1].start:
            apart.append(one)
    return apart
