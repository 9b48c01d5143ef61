"""Works out what was known of turnout before each week, and grows a model on those weeks."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats
from occupancy.model.attendance import (
    NO_TURNOUT,
    AttendanceModel,
    KnownTurnout,
    Turnout,
    known_turnout,
    turnout_features,
    turnout_keys,
)
from training.models.attendance.counts import CountedClass
from training.models.attendance.terms import CountedTerm
from training.models.forests import boost_quantile, grow_forest

_TREES, _MIN_LEAF = 160, 8
_MAX_GROWN_ON = 15_000
"""The trees learn from this many of the latest classes."""
_HALF_LIFE_DAYS, _MAX_HALVINGS = 28, 3
_WEIGHT_OF_LAST_WEEK = 0.4
_RECENT_WEEKS = 3
_MAX_TURNOUT_SPLIT_ON = 1.5
"""A wrong enrolment can give any turnout, which must not steer the splits."""


class Week(NamedTuple):
    """One week's held classes, with what was known of each when the week began."""

    term: CountedTerm
    number: int
    """From 0, in its term."""
    held: list[CountedClass]
    known: list[KnownTurnout]
    empty: int
    """The number of classes that were not held."""


class TurnoutRecord:
    """The turnout of every group of meetings in one term, added to week by week."""

    def __init__(self) -> None:
        self.turnouts: dict[str, Turnout] = {}
        self._weekly_peaks: dict[str, list[float]] = defaultdict(list)

    def add_week(self, classes: Sequence[CountedClass]) -> None:
        groups = defaultdict(list)
        for counted in classes:
            for key in turnout_keys(counted.meeting, counted.day):
                groups[key].append(counted)
        for key, own in groups.items():
            self.turnouts[key] = self._updated(key, own)

    def _updated(self, key: str, classes: list[CountedClass]) -> Turnout:
        before = self.turnouts.get(key, NO_TURNOUT)
        held = [each for each in classes if each.headcount]
        empty = before.empty + len(classes) - len(held)
        if not held:
            return before._replace(empty=empty)
        turnouts = [each.turnout for each in held]
        mean = fmean(turnouts)
        smoothed = before.smoothed if before.held else mean
        peaks = self._weekly_peaks[key]
        peaks.append(max(turnouts))
        return Turnout(
            last=mean,
            smoothed=smoothed + _WEIGHT_OF_LAST_WEEK * (mean - smoothed),
            recent_peak=max(peaks[-_RECENT_WEEKS:]),
            peak=max(peaks),
            lowest=min(peaks),
            held=before.held + len(held),
            empty=empty,
            last_day=held[-1].day.toordinal(),
        )


def by_week(term: CountedTerm) -> dict[int, list[CountedClass]]:
    weeks = groupby(term.classes, lambda each: (each.day.toordinal() - term.start) // 7)
    return {number: list(classes) for number, classes in weeks}


def week_of(
    term: CountedTerm, number: int, classes: Sequence[CountedClass], record: TurnoutRecord
) -> Week:
    """A week's classes, with what the record knows of each. It must not yet hold that week."""
    held = [each for each in classes if each.headcount]
    known = [known_turnout(each.meeting, each.day, record.turnouts) for each in held]
    return Week(term, number, held, known, len(classes) - len(held))


def weeks_of(term: CountedTerm) -> tuple[list[Week], dict[str, Turnout]]:
    """A term's weeks, and the turnouts after the last of them."""
    record, weeks = TurnoutRecord(), []
    for number, classes in by_week(term).items():
        weeks.append(week_of(term, number, classes, record))
        record.add_week(classes)
    return weeks, record.turnouts


def grow_model(
    weeks: Sequence[Week], term: CountedTerm, quantile: float, trees: int = _TREES
) -> AttendanceModel:
    """A model that can `estimate` a term's classes. It has no turnouts, so serves none yet."""
    latest = [
        (week.term.start, counted, known)
        for week in weeks
        for counted, known in zip(week.held, week.known, strict=True)
    ][-_MAX_GROWN_ON:]
    rows = [turnout_features(c.meeting, c.day, start, known) for start, c, known in latest]
    table = np.array(rows, np.float32)
    classes = [counted for _, counted, _ in latest]
    turnouts, weights = np.array([each.turnout for each in classes]), _weights(classes)
    forest = grow_forest(
        table,
        turnouts,
        split_on=turnouts.clip(max=_MAX_TURNOUT_SPLIT_ON),
        importance=np.ones(len(classes)),
        weights=weights,
        min_leaf=_MIN_LEAF,
        trees=trees,
    )
    held = sum(len(week.held) for week in weeks)
    return AttendanceModel(
        term=term.name,
        term_start=term.start,
        last_day=term.start,
        turnouts={},
        forest=forest,
        boosted=boost_quantile(table, turnouts, weights, quantile, trees),
        level=quantile,
        held_share=held / (held + sum(week.empty for week in weeks)),
        proven_by_hand=term.proven_by_hand,
    )


def _weights(classes: Sequence[CountedClass]) -> Floats:
    """Each class's weight: more if recent, or large, so that its turnout owes less to chance."""
    ages = np.array([(classes[-1].day - each.day).days for each in classes])
    recency = 0.5 ** np.minimum(ages / _HALF_LIFE_DAYS, _MAX_HALVINGS)
    return np.asarray(recency * np.sqrt([each.meeting.enrollment for each in classes]))
