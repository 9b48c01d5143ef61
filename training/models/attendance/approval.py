"""Learns the attendance model, and decides where and until when it may be served."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from occupancy.campus.settings.campus import CampusSettings
from occupancy.model.attendance import FRESH_DAYS, AttendanceModel, Turnout
from training.models.attendance.backtest import (
    MIN_TESTED,
    Replayed,
    holds_coverage,
    may_lend,
    replay_weeks,
    rooms_not_covered,
)
from training.models.attendance.terms import MAX_BREAK_DAYS, CountedTerm
from training.models.attendance.turnout import Week, grow_model, weeks_of


class LearnedAttendance(NamedTuple):
    model: AttendanceModel | None
    verdict: str
    """Whether it is served, and why, in words."""
    replayed: Sequence[Replayed] = ()


def learn_attendance(
    terms: Sequence[CountedTerm], campus: CampusSettings, uncounted_rooms: Sequence[str]
) -> LearnedAttendance:
    """Learns from the sound counts of each term, oldest first, and backtests the result."""
    terms = [term for term in terms if any(each.headcount for each in term.classes)]
    if not terms:
        return LearnedAttendance(None, "not served: no counter has proved itself")
    weeks: list[Week] = []
    turnouts: dict[str, Turnout] = {}
    for term in terms:
        own_weeks, turnouts = weeks_of(term)
        weeks += own_weeks

    quantile = campus.quantile
    widening, tested, replayed = replay_weeks(weeks, quantile)
    if len(tested) < MIN_TESTED:
        why = f"its backtest needs {MIN_TESTED} counted classes after a term's second week"
        return LearnedAttendance(None, f"not served: {why}", replayed)
    cover = f"covered {fmean(e.is_covered for e in tested):.1%} of {len(tested):,} later classes"
    if not holds_coverage(tested, quantile):
        return LearnedAttendance(None, f"not served: at its widest it {cover}", replayed)

    lends = uncounted_rooms and may_lend(terms[-1], quantile, widening)
    model = replace(
        grow_model(weeks, terms[-1], quantile),
        last_day=_last_day(terms[-1], campus),
        turnouts=turnouts,
        widening=widening,
        withheld_rooms=tuple(rooms_not_covered(tested, quantile)),
        borrowing_rooms=tuple(uncounted_rooms) if lends else (),
    )
    verdict = f"served until {dt.date.fromordinal(model.last_day)}; it {cover}"
    if model.withheld_rooms:
        verdict += f", but not those of {', '.join(model.withheld_rooms)}, which stay on enrolment"
    if model.borrowing_rooms:
        verdict += "; rooms without a counter borrow from it"
    return LearnedAttendance(model, verdict, replayed)


def _last_day(term: CountedTerm, campus: CampusSettings) -> int:
    """The ordinal after which the term may have ended, or its counts are too old."""
    latest = max(each.day for each in term.classes if each.headcount).toordinal()
    if term.end:
        return min(latest + FRESH_DAYS, term.end)
    starts = (dates.start.toordinal() for dates in campus.terms.values())
    return min([latest + MAX_BREAK_DAYS, *(start - 1 for start in starts if start > latest)])
