"""Matches headcounts to the timetable: one for each class, and one for each hour between."""

import datetime as dt
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median_low
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from occupancy.arrays import Flags, Ints
from occupancy.bookings.booking import Booking
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY
from occupancy.forecast.booked import Booked
from occupancy.forecast.needs import Need
from occupancy.forecast.planner import Planner
from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from occupancy.sensors.clock_offset import hours_off
from occupancy.sensors.hand_counts import MIN_PEOPLE, Check, checks_of, hand_and_counter
from occupancy.sensors.history import History
from occupancy.sensors.readings import HAND, CountedMeeting, Series
from training.inputs.tables.cells.dates import EPOCH_DAY

KEPT_DAYS = 400
"""Counts so much older than the newest teach nothing."""
KEPT_IDLE_DAYS = 120
"""The same, for the hours between classes."""
_MIN_MARGIN_MINUTES = 10
"""People arrive before a class and linger after it, which is not informal use."""
_MIN_FLAT_CLASSES = 3


class CountedClass(NamedTuple):
    """One meeting of a class, and how many came."""

    day: dt.date
    meeting: Meeting
    """With that day as its `date`."""
    headcount: int
    """The peak."""
    steady_turnout: float
    """The usual count in the middle of the class, over everyone who was booked in the room.

    Unlike the peak, neither a glitch nor the class before can make this look full.
    """
    moved: bool
    """Whether the readings changed with the class. A stuck counter's do not."""

    @property
    def turnout(self) -> float:
        return self.headcount / self.meeting.enrollment

    @property
    def slot(self) -> tuple[int, int, str]:
        """Tells a room's weekly classes apart. Their enrolment may change."""
        return self.day.weekday(), self.meeting.start_time, self.meeting.course_number


class IdleHours(NamedTuple):
    """One room's peak headcount in each hour outside its classes and bookings."""

    days: Ints
    """Ordinals."""
    hours: Ints
    headcounts: Ints

    def where(self, chosen: Flags) -> "IdleHours":
        return IdleHours._make(column[chosen] for column in self)


@dataclass(frozen=True)
class Counts:
    """All that was counted, laid beside the timetable."""

    classes: list[CountedClass]
    """In order of time."""
    exams: list[CountedClass]
    """Booked exams of a stated size. They show what a counter can count, and teach no turnout."""
    idle_hours: dict[str, IdleHours]
    """By room id."""
    flat_days: int
    """Days of one room on which the count never changed."""
    hours_off: dict[str, int]
    """By room id, how far a counter's clock is plainly ahead of the timetable, if at all."""
    checks: dict[str, list[Check]]
    """By room id."""

    def fingerprint(self) -> str:
        """Changes whenever what can be learned from the counts does."""
        digest = hashlib.sha256(repr((self.hours_off, self.checks)).encode())
        for counted in (*self.classes, *self.exams):
            digest.update(repr(tuple(counted.meeting) + counted[2:]).encode())
        for room_id, hours in self.idle_hours.items():
            digest.update(room_id.encode() + np.array(hours).tobytes())
        return digest.hexdigest()


def match_counts(history: History, timetable: Timetable) -> Counts:
    """Lays the readings beside the timetable, a room at a time so that memory stays small.

    Where a room has a counter, its hand counts only check it: they must not pass for its own.
    """
    planner, meetings = _planner(timetable), defaultdict(list)
    for counted in history.counted_meetings():
        meetings[counted.meeting.room_id].append(counted)
    classes, exams, idle_hours, flat_days = [], list[CountedClass](), {}, 0
    clocks, checks = {}, {}
    for room_id in sorted({*history.room_ids(), *meetings}):
        hand, series = hand_and_counter(room_id, history.sensors(room_id))
        listed = meetings[room_id]
        by_counter = [each for each in listed if each.sensor != HAND]
        if len(hand.at) or len(by_counter) < len(listed):
            checks[room_id] = checks_of(hand, series, listed, planner.campus.zone)
        own, flat = _listed_classes(by_counter if by_counter or len(series.at) else listed, planner)
        flat_days += flat
        if len(series.at):
            room = _RoomReadings(series, planner)
            own, misses = _beside_a_counter(own, list(room.classes()))
            if misses:
                checks[room_id] = sorted([*checks.get(room_id, ()), *misses])
            exams += room.exams()
            idle_hours[room_id] = room.idle_hours()
            flat_days += room.flat_days
            if hours := hours_off(series, timetable):
                clocks[room_id] = hours
        classes += own
    return Counts(_one_for_each_class(classes), exams, idle_hours, flat_days, clocks, checks)


def _beside_a_counter(
    listed: list[CountedClass], sensed: list[CountedClass]
) -> tuple[list[CountedClass], list[Check]]:
    """A room's classes from both sources, and each in which its counter fell short of the table.

    A table may be a survey, or the counter's own summary. So it can doubt it, but never prove it.
    """
    sensed_at, misses = {_when_and_where(each): each for each in sensed}, []
    classes = list(sensed)
    for each in listed:
        own = sensed_at.get(_when_and_where(each))
        proof = own.steady_turnout if own else 0.0
        classes.append(each._replace(steady_turnout=proof) if sensed else each)
        if own and each.headcount >= max(MIN_PEOPLE, own.headcount):
            minute = each.meeting.start_time + each.meeting.minutes // 2
            check = Check(each.day, minute, each.headcount, own.headcount)
            if not check.agrees:
                misses.append(check)
    return classes, misses


def _one_for_each_class(classes: list[CountedClass]) -> list[CountedClass]:
    """The recent classes in order of time. Of one both surveyed and sensed, the larger count."""
    classes.sort(key=lambda each: (each.day, each.meeting.start_time, each.meeting.room_id))
    kept: list[CountedClass] = []
    for counted in classes:
        if (classes[-1].day - counted.day).days >= KEPT_DAYS:
            continue
        if not kept or _when_and_where(kept[-1]) != _when_and_where(counted):
            kept.append(counted)
        elif counted.headcount > kept[-1].headcount:
            kept[-1] = counted
    return kept


def _when_and_where(counted: CountedClass) -> tuple[dt.date, int, str]:
    return counted.day, counted.meeting.start_time, counted.meeting.room_id


def _planner(timetable: Timetable) -> Planner:
    """A planner that only places bookings. Without a time zone, readings were read as UTC."""
    every_room = {
        "only_listed_rooms": False,
        "timezone": timetable.campus.timezone or ZoneInfo("UTC"),
    }
    campus = timetable.campus.model_copy(update=every_room)
    return Planner(replace(timetable, campus=campus), Model(campus.quantile))


def _overlapping(need: Need, bookings: Iterable[Booked]) -> list[Booked]:
    """What is in the room during a booking. A booking that repeats a class adds nobody."""
    return [
        each
        for each in bookings
        if each.need.start < need.end and need.start < each.need.end
        if not each.repeats_a_class
    ]


def _listed_classes(
    rows: Iterable[CountedMeeting], planner: Planner
) -> tuple[list[CountedClass], int]:
    """Classes from tables with a row for each, and the number of flat days among them."""
    days = defaultdict(list)
    for row in rows:
        if row.meeting.date:
            days[row.meeting.room_id, row.meeting.date].append(row)
    classes, flat_days = [], 0
    for (room_id, day), own in days.items():
        is_flat = len(own) >= _MIN_FLAT_CLASSES and len({row.headcount for row in own}) == 1
        flat_days += is_flat
        booked = planner.bookings(room_id, day) if room_id in planner.timetable.rooms else []
        for listed, headcount, _ in own:
            if meeting := _listed_class(listed, booked):
                turnout = headcount / meeting.enrollment if meeting.enrollment else 0.0
                classes.append(CountedClass(day, meeting, headcount, turnout, moved=not is_flat))
    return classes, flat_days


def _listed_class(listed: Meeting, bookings: Sequence[Booked]) -> Meeting | None:
    """The timetable's class at a row's time, or else the row's own. None during an event."""
    for each in bookings:
        meeting = each.what
        if not (isinstance(meeting, Meeting) and meeting.enrollment):
            continue
        if (meeting.room_id, meeting.start_time) == (listed.room_id, listed.start_time):
            return None if _has_event(_overlapping(each.need, bookings)) else meeting
    return listed._replace(start_date=None, end_date=None)


def _has_event(bookings: Iterable[Booked]) -> bool:
    return any(isinstance(each.what, Booking) for each in bookings)


class _RoomReadings:
    """One room's readings, laid beside its classes and bookings."""

    def __init__(self, series: Series, planner: Planner) -> None:
        series = series.where(series.at > series.at[-1] - KEPT_DAYS * SECONDS_A_DAY)
        self._room = planner.timetable.rooms[series.room_id]
        self._moments, self._people = series.at, series.values
        self._margin = 60 * max(planner.policies.of(self._room).lead_minutes, _MIN_MARGIN_MINUTES)

        local = pd.to_datetime(series.at, unit="s", utc=True).tz_convert(planner.campus.zone)
        self._clock_hours = local.tz_localize(None).as_unit("s").astype("int64").to_numpy() // 3600
        days, firsts, day_of_reading = np.unique(
            self._clock_hours // 24 + EPOCH_DAY, return_index=True, return_inverse=True
        )
        highest = np.maximum.reduceat(self._people, firsts)
        is_flat = highest == np.minimum.reduceat(self._people, firsts)
        self.flat_days = int(is_flat.sum())
        # A flat day cannot be told from a dead counter's, nor zeros and ones from motion.
        self._on_a_live_day = (~is_flat & (highest > 1))[day_of_reading]

        with_eves = np.union1d(days, days - 1).tolist()  # a booking may run past midnight
        self._bookings = {
            day: planner.bookings(series.room_id, day)
            for day in map(dt.date.fromordinal, with_eves)
        }

    def classes(self) -> Iterator[CountedClass]:
        """Each class that shared the room with no exam or event."""
        for day, booked, present in self._own_bookings():
            if isinstance(booked.what, Meeting) and not _has_event(present):
                yield from self._counted(day, booked.what, booked.need, present)

    def exams(self) -> Iterator[CountedClass]:
        for day, booked, present in self._own_bookings():
            exam = booked.what
            if isinstance(exam, Booking) and exam.kind == "exam" and not booked.repeats_a_class:
                as_class = Meeting(
                    self._room.room_capacity,
                    room_id=self._room.room_id,
                    course_number=f"exam at {exam.start}",
                    enrollment=exam.people,
                )
                yield from self._counted(day, as_class, booked.need, present)

    def idle_hours(self) -> IdleHours:
        is_recent = self._moments > self._moments[-1] - KEPT_IDLE_DAYS * SECONDS_A_DAY
        is_idle = self._on_a_live_day & is_recent
        for bookings in self._bookings.values():
            for booked in bookings:
                span = booked.need.start - self._margin, booked.need.end + self._margin
                first, past = self._moments.searchsorted(span)
                is_idle[first:past] = False
        hours, firsts = np.unique(self._clock_hours[is_idle], return_index=True)
        return IdleHours(
            days=(hours // 24 + EPOCH_DAY).astype(np.int32),
            hours=(hours % 24).astype(np.int8),
            headcounts=np.maximum.reduceat(self._people[is_idle], firsts).astype(np.int32),
        )

    def _own_bookings(self) -> Iterator[tuple[dt.date, Booked, list[Booked]]]:
        """Each class and booking, with all that is in the room at the time, itself included.

        Those of a combined room are left out, since a part's counter sees only some of the people.
        """
        for day, bookings in self._bookings.items():
            near = [*self._bookings.get(day - ONE_DAY, ()), *bookings]
            for booked in bookings:
                if booked.what.room_id == self._room.room_id:
                    yield day, booked, _overlapping(booked.need, near)

    def _counted(
        self, day: dt.date, meeting: Meeting, need: Need, present: Sequence[Booked]
    ) -> Iterator[CountedClass]:
        """The class's count, if it has a reading from its middle. At first, people still arrive."""
        start, length = need.start, need.end - need.start
        marks = (-self._margin, 0, length // 5, length * 9 // 10, length, length + self._margin)
        positions = self._moments.searchsorted([start + mark for mark in marks])
        before, first, settled, leaving, past, after = positions.tolist()
        if settled == leaving:
            return
        steady = median_low(self._people[settled:leaving].tolist())
        sizes = [each.what.people for each in present]
        around = self._people[max(before - 1, 0) : after + 1].tolist()
        yield CountedClass(
            day,
            meeting,
            headcount=max(self._people[first:past].tolist()),
            steady_turnout=steady / sum(sizes) if all(sizes) else 0.0,
            moved=min(around) < max(around),
        )
