"""Tries the attendance model on weeks, and on rooms, that it has not seen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from scipy.special import bdtr

from occupancy.meeting import Forecast
from occupancy.model.attendance import AttendanceModel
from training.models.attendance.counts import CountedClass
from training.models.attendance.terms import CountedTerm
from training.models.attendance.turnout import (
    TurnoutRecord,
    Week,
    by_week,
    grow_model,
    week_of,
)

BACKTEST_WEEKS = 4
MIN_TESTED = 30
MIN_ROOMS_TO_LEND = 5
_FIRST_TESTED_WEEK = 2
"""Counted from 0. Earlier weeks have too little history to be like those that are served."""
_MIN_LEARNED = 30
_WIDENINGS = (1.0, 1.03, 1.06, 1.1, 1.15, 1.2)
_CAMPUS_CHANCE, _ROOM_CHANCE = 0.2, 0.01
"""Coverage fails when a right quantile would miss so often with less than this chance."""
_TREES = 64
"""Fewer than are served, which makes a backtest a little worse and much quicker."""
_CLEAR_MISS = 1.05
_ROOM_FOLDS = 3
_MAX_ROOMS_LEFT_OUT = 30


class Replayed(NamedTuple):
    """A counted class, and what a model that had not seen it forecast."""

    counted: CountedClass
    forecast: Forecast

    @property
    def is_covered(self) -> bool:
        return self.counted.headcount <= self.forecast.upper


class Backtest(NamedTuple):
    """The latest weeks, each forecast from those before it."""

    widening: float
    """The smallest factor that held the coverage, or else the largest that was tried."""
    widened: list[Replayed]
    """Every week with that factor."""
    as_it_went: list[Replayed]
    """Each week with the factor that the weeks before it had set."""


def replay_weeks(weeks: Sequence[Week], quantile: float) -> Backtest:
    """Forecasts each of the latest weeks from those before it."""
    widening, trials = _WIDENINGS[0], []
    widened: list[Replayed] = []
    as_it_went: list[Replayed] = []
    for at in _testable(weeks)[-BACKTEST_WEEKS:]:
        model = grow_model(weeks[:at], weeks[at].term, quantile, _TREES)
        trials.append(cache(partial(_replay, model, weeks[at])))
        as_it_went += trials[-1](widening)
        for widening in _WIDENINGS:
            widened = [each for trial in trials for each in trial(widening)]
            if holds_coverage(widened, quantile):
                break
    return Backtest(widening, widened, as_it_went)


def holds_coverage(replayed: Sequence[Replayed], quantile: float) -> bool:
    """Whether as many classes were covered as a right quantile could be expected to cover."""
    return _chance_of([each.is_covered for each in replayed], quantile) > _CAMPUS_CHANCE


def rooms_not_covered(replayed: Iterable[Replayed], quantile: float) -> list[str]:
    """The rooms whose classes were too often clearly above their upper headcount.

    Among many rooms, some miss often by chance, so a narrow miss is not held against one.
    """
    rooms = defaultdict(list)
    for counted, forecast in replayed:
        rooms[counted.meeting.room_id].append(counted.headcount <= forecast.upper * _CLEAR_MISS)
    return [room for room, own in rooms.items() if _chance_of(own, quantile) <= _ROOM_CHANCE]


def _chance_of(covered: Sequence[bool], quantile: float) -> float:
    """The chance that a right quantile would cover so few classes, or fewer."""
    return float(bdtr(sum(covered), len(covered), quantile))


def may_lend(term: CountedTerm, quantile: float, widening: float) -> bool:
    """Whether rooms are covered by a model that has seen none of their counts."""
    rooms = sorted({each.meeting.room_id for each in term.classes if each.headcount})
    if len(rooms) < MIN_ROOMS_TO_LEND:
        return False
    rooms = rooms[:: 1 + (len(rooms) - 1) // _MAX_ROOMS_LEFT_OUT]
    replayed = []
    for fold in range(_ROOM_FOLDS):
        left_out = set(rooms[fold::_ROOM_FOLDS])
        replayed += _replay_rooms(term, set(rooms) - left_out, left_out, quantile, widening)
    return (
        len({each.counted.meeting.room_id for each in replayed}) >= MIN_ROOMS_TO_LEND
        and len(replayed) >= MIN_TESTED
        and holds_coverage(replayed, quantile)
        and not rooms_not_covered(replayed, quantile)
    )


def _replay_rooms(
    term: CountedTerm, seen: set[str], left_out: set[str], quantile: float, widening: float
) -> list[Replayed]:
    """Forecasts the latest weeks of the rooms that are left out, from those that are seen."""
    record, learned, tested = TurnoutRecord(), [], []
    for number, classes in by_week(term).items():
        own = [each for each in classes if each.meeting.room_id in seen]
        learned.append(week_of(term, number, own, record))
        if number >= _FIRST_TESTED_WEEK:
            others = [each for each in classes if each.meeting.room_id in left_out]
            tested.append(week_of(term, number, others, record))
        record.add_week(own)
    model = grow_model(learned, term, quantile, _TREES)
    return [each for week in tested[-BACKTEST_WEEKS:] for each in _replay(model, week, widening)]


def _testable(weeks: Sequence[Week]) -> list[int]:
    """The positions of the weeks that have enough before them to learn from."""
    testable, learned = [], 0
    for at, week in enumerate(weeks):
        if week.held and week.number >= _FIRST_TESTED_WEEK and learned >= _MIN_LEARNED:
            testable.append(at)
        learned += len(week.held)
    return testable


def _replay(model: AttendanceModel, week: Week, widening: float) -> list[Replayed]:
    cases = [(c.meeting, c.day, known) for c, known in zip(week.held, week.known, strict=True)]
    forecasts = replace(model, widening=widening).estimate(cases)
    return list(map(Replayed, week.held, forecasts))
