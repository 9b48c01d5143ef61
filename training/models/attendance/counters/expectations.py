"""Compares each count with the class's own earlier ones, and with similar classes elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from statistics import median

import numpy as np
from scipy.spatial import KDTree

from occupancy.arrays import Floats
from training.models.attendance.counters.proof import MIN_ENROLLMENT
from training.models.attendance.counts import CountedClass

MAX_STRAY_PEOPLE = 2
"""So few in a class of ten or more are a cleaner or a fault, and not the class."""
_COLLAPSED = 0.35
"""A count under this share of the class's usual one is never taken for its turnout."""
_REFERENCE_MEETINGS = 3
_MIN_PEERS, _MAX_PEERS, _NEIGHBOURS_SEARCHED = 5, 20, 50
_SIMILAR_TURNOUT, _SIMILAR_SIZE = 0.2, log(2.5)
_FALL_WITHOUT_PEERS = 1.6
"""With no similar class to go by, one that opened at a turnout of t may keep t ** 1.6 of it.
Classes that open full stay nearly full, and those that open half empty go on emptying."""


@dataclass(slots=True)
class Compared:
    """A counted class, beside what was to be expected of it. A first meeting has no ratios."""

    counted: CountedClass
    opening_turnout: float | None = None
    """The highest of the class's first three sound meetings, which a drift has touched least."""
    to_usual: float | None = None
    """This turnout over the median of the class's last three sound meetings."""
    to_peers: float | None = None
    """The share of its opening turnout that the class has kept, over what similar ones kept."""
    on_dead_day: bool = False
    """No class of that room and day was counted as held: a holiday, or a dead counter."""
    is_sound: bool = True
    """False once the counter is doubted for that day."""

    @property
    def is_stray(self) -> bool:
        """Whether too few were counted to be the class."""
        is_large = self.counted.meeting.enrollment >= MIN_ENROLLMENT
        return self.counted.headcount <= (MAX_STRAY_PEOPLE if is_large else 0)

    @property
    def was_held(self) -> bool:
        """Whether the count is believable as the turnout of a class that took place."""
        has_collapsed = self.to_usual is not None and self.to_usual < _COLLAPSED
        return self.counted.moved and not (self.is_stray or has_collapsed)

    @property
    def kept_share(self) -> float:
        """This turnout over the class's opening one."""
        return self.counted.turnout / (self.opening_turnout or 1)


def compare_with_own(counted: CountedClass, earlier: Sequence[Compared]) -> Compared:
    """Compares a count with `earlier`, the same class's held meetings this term."""
    turnouts = [each.counted.turnout for each in earlier if each.is_sound]
    if not turnouts:
        return Compared(counted)
    opening = max(turnouts[:_REFERENCE_MEETINGS])
    usual = median(turnouts[-_REFERENCE_MEETINGS:])
    return Compared(counted, opening, counted.turnout / usual)


def compare_with_peers(today: Sequence[Compared], last_week: Sequence[Compared]) -> None:
    """Sets `to_peers`, from the last week's classes in other rooms with trusted counters.

    Turnout falls through a term, and a drifting counter looks the same. But classes of one size
    and opening turnout fall alike in every room, while a counter drifts alone.
    """
    asked = [each for each in today if each.opening_turnout]
    peers = [each for each in last_week if each.opening_turnout and each.was_held]
    for each, similar in zip(asked, _similar(asked, peers), strict=True):
        if len(similar) >= _MIN_PEERS:
            expected = median(similar[:_MAX_PEERS])
        else:
            expected = (each.opening_turnout or 1) ** _FALL_WITHOUT_PEERS
        each.to_peers = each.kept_share / min(expected, 1)


def _similar(asked: Sequence[Compared], peers: Sequence[Compared]) -> list[list[float]]:
    """For each class, the kept shares of similar classes in other rooms, most similar first."""
    if not (asked and peers):
        return [[] for _ in asked]
    tree = KDTree(_positions(peers))
    _, nearest = tree.query(_positions(asked), _NEIGHBOURS_SEARCHED, distance_upper_bound=1)
    rooms = [each.counted.meeting.room_id for each in peers]
    kept = [each.kept_share for each in peers]
    return [
        [kept[at] for at in row if at < len(peers) and rooms[at] != each.counted.meeting.room_id]
        for each, row in zip(asked, np.asarray(nearest).tolist(), strict=True)
    ]


def _positions(classes: Sequence[Compared]) -> Floats:
    """Each class's size and opening turnout, scaled so that similar ones lie within 1."""
    sizes = np.log([each.counted.meeting.enrollment for each in classes])
    turnouts = np.array([each.opening_turnout for each in classes], float)
    return np.column_stack([sizes / _SIMILAR_SIZE, turnouts / _SIMILAR_TURNOUT])
