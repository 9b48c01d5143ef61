"""Forecasts how many of a class's enrolled students will come.

A meeting's *turnout* is its headcount over its enrolment.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from occupancy.meeting import NO_TIME, Forecast, Meeting
from occupancy.model.forest import Boosted, Forest
from occupancy.names import match_key

OPENING_DAYS = 21
"""Nearly everyone comes at first, so a term's first weeks are never answered from counts."""
FRESH_DAYS = 28
"""Older counts say nothing of the next meeting."""
MIN_TURNOUT = 0.25
"""No upper headcount is under this share of the enrolment, unless hand counts prove the counter."""
_MIN_PEOPLE = 3
_MAX_USEFUL_PEAK = 0.75
"""Above this turnout, too little air is saved to rely on counts from before a fault."""
_MIN_MEETINGS_FOR_PEAK = 3
_PRIOR_MEETINGS = 3
_NOT_COUNTED = -1.0


class Turnout(NamedTuple):
    """The turnout of a group of meetings so far this term."""

    last: float = _NOT_COUNTED
    """The mean of the latest counted week."""
    smoothed: float = _NOT_COUNTED
    """An exponential average of the weekly means."""
    recent_peak: float = _NOT_COUNTED
    """The highest of the latest three counted weeks."""
    peak: float = _NOT_COUNTED
    lowest: float = _NOT_COUNTED
    """The lowest of the weeks' peaks."""
    held: int = 0
    """The number of meetings to which people came."""
    empty: int = 0
    last_day: int = 0
    """The ordinal of the latest date on which one was held."""


NO_TURNOUT = Turnout()


class TurnoutKeys(NamedTuple):
    """The groups that a meeting belongs to, narrowest first."""

    own: str
    """The same class, in its room, on its weekday."""
    course: str
    room: str
    kind: str
    """Its academic group, level and component."""


def turnout_keys(meeting: Meeting, day: dt.date) -> TurnoutKeys:
    room, component = match_key(meeting.room_id), meeting.component
    group = match_key(meeting.acad_group or meeting.subject)
    course = match_key(meeting.course_number) or meeting.enrollment
    return TurnoutKeys(
        f"class|{room}|{day.weekday()}|{meeting.start_time}|{course}",
        f"course|{group}|{match_key(meeting.subject)}|{course}|{component}|{meeting.enrollment}",
        f"room|{room}",
        f"kind|{group}|{meeting.level}|{component}",
    )


class KnownTurnout(NamedTuple):
    """The fresh turnout of each group that a meeting belongs to."""

    own: Turnout
    course: Turnout
    room: Turnout
    kind: Turnout


def known_turnout(meeting: Meeting, day: dt.date, turnouts: dict[str, Turnout]) -> KnownTurnout:
    oldest = day.toordinal() - FRESH_DAYS
    found = (turnouts.get(key, NO_TURNOUT) for key in turnout_keys(meeting, day))
    return KnownTurnout._make(each if each.last_day >= oldest else NO_TURNOUT for each in found)


def turnout_features(
    meeting: Meeting, day: dt.date, term_start: int, known: KnownTurnout
) -> tuple[float, ...]:
    """What the trees see of a meeting. Stored models depend on the order."""
    nearest = known.own if known.own.held else known.course
    return (
        meeting.enrollment,
        meeting.enrollment / meeting.room_capacity,
        (day.toordinal() - term_start) // 7,
        day.weekday(),
        meeting.start_time,
        max(meeting.end_time - meeting.start_time, 0),
        nearest.last,
        nearest.smoothed,
        nearest.recent_peak,
        nearest.peak,
        nearest.lowest,
        known.own.held,
        known.course.recent_peak,
        known.room.smoothed,
        known.kind.smoothed,
    )


@dataclass(frozen=True)
class AttendanceModel:
    """Forecasts turnout from one term's counts. It answers nothing outside that term."""

    term: str
    """Empty where the counts had no term."""
    term_start: int
    """An ordinal."""
    last_day: int
    """The ordinal after which the term has ended, or its counts are too old."""
    turnouts: dict[str, Turnout]
    """By each of `TurnoutKeys`."""
    forest: Forest
    boosted: Boosted
    """A second estimate of the upper quantile."""
    level: float
    """The forest's quantile."""
    held_share: float
    """The share of all counted meetings to which people came."""
    withheld_rooms: tuple[str, ...] = ()
    """Where the backtest fell short."""
    widening: float = 1.0
    """The factor that made the backtest cover as often as the campus asks."""
    borrowing_rooms: tuple[str, ...] = ()
    """The rooms without a counter, if a backtest that left whole rooms out held its coverage."""
    proven_by_hand: tuple[str, ...] = ()

    def forecast(self, meetings: Sequence[Meeting]) -> list[Forecast | None]:
        """A forecast for each meeting that the counts may answer, and None for the others."""
        days = {at: day for at, m in enumerate(meetings) if (day := self._day_in_scope(m))}
        known = {at: known_turnout(meetings[at], day, self.turnouts) for at, day in days.items()}
        asked = [
            at for at in days if known[at].room.held or meetings[at].room_id in self._borrowing
        ]
        found = self.estimate([(meetings[at], days[at], known[at]) for at in asked])
        forecasts = dict(zip(asked, found, strict=True))
        return [forecasts.get(at) for at in range(len(meetings))]

    def estimate(self, cases: Sequence[tuple[Meeting, dt.date, KnownTurnout]]) -> list[Forecast]:
        """What the trees say of each meeting, whether or not it may be served."""
        rows = [turnout_features(m, day, self.term_start, known) for m, day, known in cases]
        table = np.array(rows, np.float32)
        borrowing_level = (1 + self.level) / 2
        levels = [self.level if known.own.held else borrowing_level for _, _, known in cases]
        estimates = zip(
            self.forest.predict(table, levels), self.boosted.predict(table), strict=True
        )
        forecasts = []
        for (meeting, _, known), ((mean, first), second) in zip(cases, estimates, strict=True):
            own = known.own
            upper = (first + second) / 2 if own.held else max(first, second)
            people = _headcount(upper * self.widening, meeting, meeting.room_id in self._proven)
            # A class that is often cancelled may yet be held, so that lowers only the mean.
            expected = self._chance_held(own) * min(mean * meeting.enrollment, people)
            warnings = () if own.held else ("attendance_borrowed",)
            forecasts.append(Forecast(expected, people, "attendance", warnings))
        return forecasts

    def earlier_peak(self, meeting: Meeting) -> Forecast | None:
        """The most that a class drew this term, for a room whose counter has since fallen.

        It is never under the room's usual turnout, since a test can fill a thin class.
        """
        if not (day := self._day_in_scope(meeting)):
            return None
        keys = turnout_keys(meeting, day)
        own, room = (self.turnouts.get(key, NO_TURNOUT) for key in (keys.own, keys.room))
        peak = max(own.peak, room.smoothed) * self.widening
        if own.held < _MIN_MEETINGS_FOR_PEAK or peak > _MAX_USEFUL_PEAK:
            return None
        return Forecast(own.smoothed * meeting.enrollment, _headcount(peak, meeting), "attendance")

    @cached_property
    def _borrowing(self) -> frozenset[str]:
        return frozenset(self.borrowing_rooms)

    @cached_property
    def _proven(self) -> frozenset[str]:
        return frozenset(self.proven_by_hand)

    def _chance_held(self, own: Turnout) -> float:
        """The chance that a class takes place, drawn towards that of all classes."""
        held = own.held + _PRIOR_MEETINGS * self.held_share
        return held / (own.held + own.empty + _PRIOR_MEETINGS)

    def _day_in_scope(self, meeting: Meeting) -> dt.date | None:
        """The meeting's date, if it is one that this model may answer."""
        if not (meeting.date and meeting.room_id) or meeting.start_time == NO_TIME:
            return None
        if meeting.room_id in self.withheld_rooms:
            return None
        if meeting.term and self.term and meeting.term != self.term:
            return None
        began = max(self.term_start, meeting.start_date.toordinal() if meeting.start_date else 0)
        is_in_time = began + OPENING_DAYS <= meeting.date.toordinal() <= self.last_day
        return meeting.date if is_in_time else None


def _headcount(turnout: float, meeting: Meeting, is_proven_by_hand: bool = False) -> int:
    """A turnout in people, and never under the floor that guards against a poor counter."""
    floor = ceil(MIN_TURNOUT * meeting.enrollment)
    people = round(turnout * meeting.enrollment)
    return max(people, min(floor, _MIN_PEOPLE) if is_proven_by_hand else floor)
