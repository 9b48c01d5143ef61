"""Forecasts a meeting's enrolment with the best rung that its request allows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from math import ceil

import numpy as np

from occupancy.arrays import Floats
from occupancy.meeting import Forecast, Meeting
from occupancy.model.enrollment.features import (
    COURSE_UNSEEN,
    RUNG_KINDS,
    RungKind,
    Scaling,
    features,
    scales,
)
from occupancy.model.forest import Forest
from occupancy.model.sizes import SizeClusters

FEW_MEETINGS = 40
"""With fewer, no quantile can be trusted to lie under the seats or the cap."""
MAX_OVERFLOW = 3
"""A cap above so many times the seats is not believed."""


@dataclass(frozen=True)
class Rung:
    """The history and the forest that answer one kind of request."""

    rows: tuple[dict[str, int], ...]
    """For each of the rung's keys, the row of the history that each value has."""
    history: Floats
    forest: Forest
    meetings: int
    """The number that it was learned from."""
    scaling: Scaling = "as_listed"


@dataclass(frozen=True)
class EnrollmentModel:
    quantile: float
    rungs: dict[str, Rung]
    """Best first. A rung is absent where the files lacked its columns."""
    sizes: SizeClusters
    most_fill: tuple[float, ...]
    """For each size cluster, the highest believable enrolment as a share of the seats."""

    def forecast(self, meetings: Sequence[Meeting]) -> list[Forecast]:
        names = list(map(self._rung_for, meetings))
        by_rung = defaultdict(list)
        for name, meeting in zip(names, meetings, strict=True):
            by_rung[name].append(meeting)
        found = {name: iter(self._forecast(name, own)) for name, own in by_rung.items()}
        return [next(found[name]) for name in names]

    def _rung_for(self, meeting: Meeting) -> str:
        """The name of the best rung that applies. The last always does."""
        return next(name for name in self.rungs if RUNG_KINDS[name].applies(meeting))

    def _forecast(self, name: str, meetings: Sequence[Meeting]) -> list[Forecast]:
        rung, kind = self.rungs[name], RUNG_KINDS[name]
        rows, numbers, warnings = [], [], []
        for keys, own_numbers in map(kind.describe, meetings):
            rows.append(list(map(dict.get, rung.rows, keys, repeat(0))))
            numbers.append(own_numbers)
            warnings.append(_unseen(kind, rung, keys, rows[-1]))
        table = features(np.array(rows), np.array(numbers, np.float32), rung.history)
        shares = rung.forest.predict(table, [self._level(rung, codes) for codes in warnings])
        each_scale = scales(table, len(numbers[0]), rung.scaling).tolist()

        forecasts = []
        for at, (mean_share, upper_share) in enumerate(shares):
            listed, scale, codes = numbers[at][0], each_scale[at], warnings[at]
            upper = upper_share * scale
            if rung.meetings < FEW_MEETINGS:
                upper, codes = max(upper, listed), (*codes, "little_data")
            people = max(min(round(upper), self._max_people(meetings[at], listed)), 1)
            forecasts.append(Forecast(min(mean_share * scale, people), people, kind.basis, codes))
        return forecasts

    def _level(self, rung: Rung, unseen: tuple[str, ...]) -> float:
        """The forest's quantile. Few cases raise it, as in conformal prediction.

        Meetings with one first key, such as a course's, are so alike that they are one case. An
        unseen group or building raises it further. New courses are common, so the forest has
        learned their spread.
        """
        cases = len(rung.rows[0]) or rung.meetings
        level = min(self.quantile * (1 + 1 / cases), (1 + self.quantile) / 2)
        return level + (1 - level) / 3 if unseen and unseen[0] != COURSE_UNSEEN else level

    def _max_people(self, meeting: Meeting, cap: float) -> int:
        """What rooms of this size have held, or the cap where the registrar expects more."""
        seats = meeting.room_capacity
        held_before = ceil(seats * self.most_fill[self.sizes.of(seats)])
        return max(held_before, min(ceil(cap), MAX_OVERFLOW * seats))


def _unseen(kind: RungKind, rung: Rung, keys: Sequence[str], rows: list[int]) -> tuple[str, ...]:
    """The warnings for keys that the rung knows other values of, but not these."""
    warnings = kind.unseen_warnings.items()
    return tuple(code for at, code in warnings if keys[at] and not rows[at] and rung.rows[at])
