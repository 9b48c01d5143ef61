"""Learns all that headcounts teach, from the counters that have proved themselves."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from occupancy.bookings.timetable import Timetable
from occupancy.model.attendance import AttendanceModel
from occupancy.model.counters import CounterDoubt
from occupancy.model.informal import InformalUse
from training.models.attendance.approval import learn_attendance
from training.models.attendance.backtest import Replayed
from training.models.attendance.counters.judgement import judge_counters
from training.models.attendance.counts import CountedClass, Counts, IdleHours
from training.models.attendance.informal import learn_informal_use
from training.models.attendance.terms import counted_terms

_VOUCHED_DAYS = 6
"""A sound count of a class vouches for the idle hours of so many days before it."""


@dataclass(frozen=True)
class LearnedFromCounts:
    attendance: AttendanceModel | None
    informal: InformalUse | None
    doubted_counters: dict[str, CounterDoubt]
    """By room id."""
    verdicts: dict[str, str]
    """For `attendance` and `informal_use`, where there were counts: whether it is served."""
    sound_classes: list[CountedClass]
    """The counts that forecasts may be scored against, in order of time."""
    replayed: Sequence[Replayed]
    """The attendance model's backtest."""


def learn_from_counts(counts: Counts, timetable: Timetable) -> LearnedFromCounts:
    """Judges the counters, and learns attendance and informal use from the sound ones."""
    campus, verdicts = timetable.campus, {}
    terms = counted_terms(counts.classes, campus)
    judgements = [judge_counters(term, counts) for term in terms]
    doubts = judgements[-1].doubts if terms else {}
    sound_terms = [
        term._replace(classes=found.sound, proven_by_hand=found.proven_by_hand)
        for term, found in zip(terms, judgements, strict=True)
    ]
    sound = [counted for term in sound_terms for counted in term.classes]

    counted_rooms = _rooms_of(terms[-1].classes) if terms else set()
    uncounted = sorted(set(timetable.rooms) - counted_rooms)
    attendance = learn_attendance(sound_terms, campus, uncounted)
    if counts.classes:
        verdicts["attendance"] = attendance.verdict

    judged_rooms = _rooms_of(counted for term in terms for counted in term.classes)
    hours = _believable_hours(counts.idle_hours, judged_rooms, sound)
    informal, verdict = learn_informal_use(hours, campus.quantile)
    if informal:
        unproven = informal.rooms.keys() - (counted_rooms - doubts.keys())
        informal = replace(informal, raising_only=tuple(sorted(unproven)))
    if counts.idle_hours:
        verdicts["informal_use"] = verdict
    return LearnedFromCounts(
        attendance.model, informal, doubts, verdicts, sound, attendance.replayed
    )


def _rooms_of(classes: Iterable[CountedClass]) -> set[str]:
    return {counted.meeting.room_id for counted in classes}


def _believable_hours(
    rooms: dict[str, IdleHours], judged_rooms: set[str], sound: Sequence[CountedClass]
) -> dict[str, IdleHours]:
    """Leaves out the days on which a counter was doubted, or no class was there to check it."""
    sound_days = defaultdict(set)
    for counted in sound:
        sound_days[counted.meeting.room_id].add(counted.day.toordinal())
    believable = dict(rooms)
    for room_id in judged_rooms.intersection(rooms):
        days = np.array(list(sound_days[room_id]), int)
        vouched = np.subtract.outer(days, np.arange(_VOUCHED_DAYS + 1))
        believable[room_id] = rooms[room_id].where(np.isin(rooms[room_id].days, vouched))
    return believable
