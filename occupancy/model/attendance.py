"""How many of those enrolled will come: whether a class is held, and then its turnout."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from occupancy.meeting import NO_TIME, Forecast, Meeting
from occupancy.model.forest import Boosted, Forest
from occupancy.names import match_key

SETTLING_DAYS = 21
"""Nearly everyone comes at first, so a term's first weeks are never answered from counts."""
FRESH_DAYS = 28
"""A class whose last count is older borrows from similar ones."""
_NEVER = -1.0


class Turnout(NamedTuple):
    """What some meetings have drawn so far this term, as shares of their enrolment."""

    last: float = _NEVER
    smooth: float = _NEVER
    recent_peak: float = _NEVER
    peak: float = _NEVER
    least: float = _NEVER
    held: int = 0
    empty: int = 0
    last_day: int = 0
    """The ordinal of the latest date on which one was held."""


_UNCOUNTED = Turnout()


def turnout_keys(meeting: Meeting, day: dt.date) -> tuple[str, ...]:
    """The class itself; its course on any day; and ever wider kinds of class."""
    room, component = match_key(meeting.room_id), meeting.component
    group = match_key(meeting.acad_group or meeting.subject)
    course = match_key(meeting.course_number) or meeting.enrollment
    return (
        f"class|{room}|{day.weekday()}|{meeting.start_time}|{course}",
        f"course|{group}|{match_key(meeting.subject)}|{course}|{component}|{meeting.enrollment}",
        f"room|{room}",
        f"kind|{group}|{meeting.level}|{component}",
    )


def turnout_features(
    meeting: Meeting, day: dt.date, term_start: int, turnouts: dict[str, Turnout]
) -> tuple[Turnout, tuple[float, ...]]:
    """The class's own fresh turnout, and the forest's features."""
    today, enrolled = day.toordinal(), meeting.enrollment
    own, course, *wider = (
        found if today - found.last_day <= FRESH_DAYS else _UNCOUNTED
        for found in (turnouts.get(key, _UNCOUNTED) for key in turnout_keys(meeting, day))
    )
    nearest = own if own.held else course
    return own, (
        *(enrolled, enrolled / meeting.room_capacity, (today - term_start) // 7, day.weekday()),
        *(meeting.start_time, max(meeting.end_time - meeting.start_time, 0)),
        *(*nearest[:5], own.held, course.recent_peak),
        *(each.smooth for each in wider),
    )


@dataclass(frozen=True)
class AttendanceModel:
    """It knows one term's counts, and answers nothing outside that term."""

    term: str
    """Empty where the counts had no term."""
    term_start: int
    last_day: int
    """Ordinals. After the last day, the term has ended or its counts are too old."""
    turnouts: dict[str, Turnout]
    forest: Forest
    boosted: Boosted
    """A second opinion on the quantile, for classes with counts of their own."""
    level: float
    """The forest's quantile that covered later weeks as often as the campus asks."""
    held_share: float
    doubted_rooms: tuple[str, ...] = ()
    """Where the backtest fell short."""

    def forecast(self, meetings: Sequence[Meeting]) -> list[Forecast | None]:
        forecasts: list[Forecast | None] = [None] * len(meetings)
        asked = {
            at: turnout_features(meeting, meeting.date, self.term_start, self.turnouts)
            for at, meeting in enumerate(meetings)
            if meeting.date and self._applies(meeting, meeting.date)
        }
        wider = (1 + self.level) / 2
        levels = [self.level if own.held else wider for own, _ in asked.values()]
        table = np.array([numbers for _, numbers in asked.values()], np.float32)
        for (at, (own, _)), (mean, upper), second in zip(
            asked.items(),
            self.forest.predict(table, levels),
            self.boosted.predict(table),
            strict=True,
        ):
            upper = (upper + second) / 2 if own.held else max(upper, second)
            # The hurdle lowers the mean alone: a class that is often cancelled may yet be held.
            held = (own.held + 3 * self.held_share) / (own.held + own.empty + 3)
            enrolled = meetings[at].enrollment
            people = max(round(upper * enrolled), 1)
            warnings = () if own.held else ("attendance_borrowed",)
            forecasts[at] = Forecast(
                held * min(mean * enrolled, people), people, "attendance", warnings
            )
        return forecasts

    def _applies(self, meeting: Meeting, day: dt.date) -> bool:
        began = max(self.term_start, meeting.start_date.toordinal() if meeting.start_date else 0)
        return (
            began + SETTLING_DAYS <= day.toordinal() <= self.last_day
            and bool(meeting.room_id)
            and meeting.start_time != NO_TIME
            and meeting.room_id not in self.doubted_rooms
            and (not (meeting.term and self.term) or meeting.term == self.term)
        )
