"""Follows each room's counter through a term, day by day, and keeps only its sound counts."""

import datetime as dt
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from occupancy.model.counters import CounterDoubt
from occupancy.sensors.hand_counts import Check
from training.models.attendance.counters.expectations import (
    Compared,
    compare_with_own,
    compare_with_peers,
)
from training.models.attendance.counters.faults import (
    WEEK_DAYS,
    fall_was_real,
    find_fault,
    has_recovered,
)
from training.models.attendance.counters.proof import (
    describe_missing_proof,
    fullest_classes,
    is_proof,
    is_proof_by_hand,
)
from training.models.attendance.counts import CountedClass, Counts
from training.models.attendance.terms import MAX_BREAK_DAYS, CountedTerm

_REVIEWED_CLASSES = 120
"""More than any room holds in a week."""


class Judgement(NamedTuple):
    """What one term's counts may teach."""

    sound: list[CountedClass]
    """In order of time. A class that was not held has a headcount of 0."""
    doubts: dict[str, CounterDoubt]
    """By room id, as they stand after the last count."""
    proven_by_hand: tuple[str, ...]


def judge_counters(term: CountedTerm, counts: Counts) -> Judgement:
    """Judges each counter by a term's classes, and by the exams, clocks and hand counts."""
    classes = term.classes
    doubts: dict[str, CounterDoubt] = {}
    for counted in classes:
        if hours := counts.hours_off.get(counted.meeting.room_id):
            evidence = f"Its readings are {abs(hours)} h off the timetable."
            doubts.setdefault(counted.meeting.room_id, CounterDoubt("clock", counted.day, evidence))

    sound, proven = [], []
    followed = [each for each in classes if each.meeting.room_id not in doubts]
    rooms = sorted({each.meeting.room_id for each in followed})
    counters = {room_id: _RoomCounter(counts.checks.get(room_id, []), term) for room_id in rooms}
    _follow(followed, counters)
    for room_id, counter in counters.items():
        own, doubt = counter.conclude([e for e in counts.exams if e.meeting.room_id == room_id])
        sound += own
        if doubt:
            doubts[room_id] = doubt
        elif is_proof_by_hand(counter.checks):
            proven.append(room_id)
    sound.sort(key=lambda each: (each.day, each.meeting.start_time))
    return Judgement(sound, dict(sorted(doubts.items())), tuple(proven))


def _follow(classes: Sequence[CountedClass], counters: dict[str, "_RoomCounter"]) -> None:
    """Review each room's counter at the end of each day."""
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
    for counter in counters.values():
        counter.apply_checks(before=dt.date.max)


class _RoomCounter:
    """One counter's record in one term."""

    def __init__(self, checks: Sequence[Check], term: CountedTerm) -> None:
        last_day = term.last_day + (0 if term.end else MAX_BREAK_DAYS)
        self._waiting = deque(each for each in checks if each.day.toordinal() <= last_day)
        self.checks = [each for each in self._waiting if each.day.toordinal() >= term.start]
        """The term's own hand counts. Earlier ones are applied too, since their doubts last."""
        self._falls: list[tuple[dt.date, Check]] = []
        """When each fall in its counts began, and the hand count that ended the doubt of it."""
        self._confirmed = dt.date.min
        """The day of the last hand count that agreed."""
        self._classes: list[Compared] = []
        self._held_by_class: dict[object, list[Compared]] = defaultdict(list)
        self._doubt: CounterDoubt | None = None
        self._first_reviewed = 0
        """Classes from before the latest recovery are not held against the counter again."""

    def add_day(self, classes: Sequence[CountedClass]) -> list[Compared]:
        """Adds one day's classes, and gives each beside its own earlier meetings."""
        self.apply_checks(before=classes[0].day)
        today = []
        for counted in classes:
            earlier = self._held_by_class[counted.slot]
            today.append(compare_with_own(counted, earlier))
            if today[-1].was_held:
                earlier.append(today[-1])
        is_dead = not any(each.was_held for each in today)
        for each in today:
            each.on_dead_day, each.is_sound = is_dead, not self._doubt
        self._classes += today
        return today

    def apply_checks(self, before: dt.date) -> None:
        """Applies the hand counts up to a day. One that agrees ends a doubt; others begin one."""
        while self._waiting and self._waiting[0].day < before:
            check = self._waiting.popleft()
            if not check.agrees:
                unconfirmed = [e for e in self._classes if e.counted.day >= self._confirmed]
                for each in unconfirmed:
                    each.is_sound = False
                since = min([check.day, *(each.counted.day for each in unconfirmed)])
                evidence = f"It read {check.by_counter} where {check.by_hand} were counted by hand."
                self._doubt, self._falls = CounterDoubt("hand_count", since, evidence), []
                continue
            if self._doubt:  # what it reads now is the truth, and no fall from what it read before
                if self._doubt.may_be_real:
                    self._falls.append((self._doubt.since, check))
                self._doubt, self._first_reviewed = None, len(self._classes)
                self._held_by_class.clear()
            self._confirmed = check.day

    def review(self) -> None:
        """Begins, ends or hardens a doubt by the latest classes. A hand count's doubt stays."""
        if self._doubt and self._doubt.reason == "hand_count":
            return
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

    def conclude(
        self, exams: Sequence[CountedClass]
    ) -> tuple[list[CountedClass], CounterDoubt | None]:
        """The counts that may teach, and the doubt that stands, if any."""
        self._restore_real_falls()
        sound = [each for each in self._classes if each.is_sound and not each.on_dead_day]
        sound_days = {each.counted.day for each in sound}
        evidence = [each.counted for each in sound if each.was_held]
        evidence += [exam for exam in exams if exam.day in sound_days and exam.moved]
        fullest = fullest_classes(evidence)
        if not (is_proof(fullest) or is_proof_by_hand(self.checks)):
            first_day = self._classes[0].counted.day
            unproven = CounterDoubt(
                "unproven", first_day, describe_missing_proof(fullest, self.checks)
            )
            return [], self._doubt or unproven
        counts = [
            each.counted if each.was_held else each.counted._replace(headcount=0) for each in sound
        ]
        return counts, self._doubt

    def _restore_real_falls(self) -> None:
        """Trusts doubted counts again where a hand count shows that the classes truly shrank."""
        for since, check in self._falls:
            later = [each for each in self._classes if each.counted.day >= since]
            doubted = [each for each in later if _ends(each) <= (check.day, check.minute)]
            if fall_was_real(doubted, later[len(doubted) :]):
                for each in (each for each in later if each.counted.day <= check.day):
                    each.is_sound, each.to_usual = True, None
                    each.on_dead_day &= not each.was_held


def _ends(compared: Compared) -> tuple[dt.date, int]:
    meeting = compared.counted.meeting
    return compared.counted.day, meeting.start_time + meeting.minutes
