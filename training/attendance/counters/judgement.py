"""Follows each room's counter through a term, day by day, and keeps only its sound counts."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from occupancy.model.counters import CounterDoubt
from training.attendance.counters.comparison import Compared, compare_with_own, compare_with_peers
from training.attendance.counters.faults import WEEK_DAYS, find_fault, has_recovered
from training.attendance.counters.proof import describe_missing_proof, fullest_classes, is_proof
from training.attendance.counts import CountedClass, Counts

_REVIEWED_CLASSES = 120
"""More than any room holds in a week."""


class Judgement(NamedTuple):
    """What one term's counts may teach."""

    sound: list[CountedClass]
    """In order of time. A class that was not held has a headcount of 0."""
    doubts: dict[str, CounterDoubt]
    """By room id, as they stand after the last count."""


def judge_counters(classes: Sequence[CountedClass], counts: Counts) -> Judgement:
    """Judges by one term's `classes`, in order of time, and by the exams and clocks in `counts`."""
    doubts: dict[str, CounterDoubt] = {}
    for counted in classes:
        if hours := counts.hours_off.get(counted.meeting.room_id):
            evidence = f"Its readings are {abs(hours)} h off the timetable."
            doubts.setdefault(counted.meeting.room_id, CounterDoubt("clock", counted.day, evidence))

    sound = []
    counters = _follow([each for each in classes if each.meeting.room_id not in doubts])
    for room_id, counter in sorted(counters.items()):
        own, doubt = counter.verdict([e for e in counts.exams if e.meeting.room_id == room_id])
        sound += own
        if doubt:
            doubts[room_id] = doubt
    sound.sort(key=lambda each: (each.day, each.meeting.start_time))
    return Judgement(sound, dict(sorted(doubts.items())))


def _follow(classes: Sequence[CountedClass]) -> dict[str, "_RoomCounter"]:
    """Each room's counter, reviewed at the end of each day."""
    counters: dict[str, _RoomCounter] = defaultdict(_RoomCounter)
    last_week: deque[Compared] = deque()
    for day, todays in groupby(classes, lambda each: each.day):
        by_room = defaultdict(list)
        for counted in todays:
            by_room[counted.meeting.room_id].append(counted)
        today = [each for room, own in by_room.items() for each in counters[room].add_day(own)]

        last_week += today
        while (day - last_week[0].counted.day).days >= WEEK_DAYS:
            last_week.popleft()
        compare_with_peers(today, [each for each in last_week if each.is_sound])
        for room_id in by_room:
            counters[room_id].review()
    return counters


class _RoomCounter:
    """One counter's record in one term."""

    def __init__(self) -> None:
        self._classes: list[Compared] = []
        self._held_by_class: dict[object, list[Compared]] = defaultdict(list)
        self._doubt: CounterDoubt | None = None
        self._first_reviewed = 0
        """Classes from before the latest recovery are not held against the counter again."""

    def add_day(self, classes: Sequence[CountedClass]) -> list[Compared]:
        today = []
        for counted in classes:
            meeting = counted.meeting  # known by its slot, since its enrolment may change
            slot = counted.day.weekday(), meeting.start_time, meeting.course_number
            earlier = self._held_by_class[slot]
            today.append(compare_with_own(counted, earlier))
            if today[-1].was_held:
                earlier.append(today[-1])
        is_dead = not any(each.was_held for each in today)
        for each in today:
            each.on_dead_day, each.is_sound = is_dead, not self._doubt
        self._classes += today
        return today

    def review(self) -> None:
        latest = self._classes[self._first_reviewed :][-_REVIEWED_CLASSES:]
        if self._doubt and has_recovered(latest, self._doubt):
            self._doubt, self._first_reviewed = None, len(self._classes)
        elif fault := find_fault(latest):
            if not self._doubt:
                self._doubt = fault
                for each in latest:
                    each.is_sound &= each.counted.day < fault.since
            elif self._doubt.may_be_real and not fault.may_be_real:
                self._doubt = replace(fault, since=self._doubt.since)

    def verdict(
        self, exams: Sequence[CountedClass]
    ) -> tuple[list[CountedClass], CounterDoubt | None]:
        """The counts that may teach, and the doubt that stands, if any."""
        sound = [each for each in self._classes if each.is_sound and not each.on_dead_day]
        sound_days = {each.counted.day for each in sound}
        evidence = [each.counted for each in sound if each.was_held]
        evidence += [exam for exam in exams if exam.day in sound_days and exam.moved]
        fullest = fullest_classes(evidence)
        if not is_proof(fullest):
            first_day = self._classes[0].counted.day
            unproven = CounterDoubt("unproven", first_day, describe_missing_proof(fullest))
            return [], self._doubt or unproven
        counts = [
            each.counted if each.was_held else each.counted._replace(headcount=0) for each in sound
        ]
        return counts, self._doubt
