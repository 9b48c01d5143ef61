"""The rungs that forecast enrolment: a forest on each rung's history and NB mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from math import ceil

import numpy as np

from occupancy.arrays import Floats
from occupancy.meeting import Forecast, Meeting
from occupancy.model.enrollment.features import RUNG_KINDS, features
from occupancy.model.forest import Forest
from occupancy.model.sizes import SizeClusters

FEW_MEETINGS = 40
"""With fewer, no quantile can be trusted to lie under the seats or the cap."""
MAX_OVERFLOW = 3


@dataclass(frozen=True)
class Rung:
    rows: tuple[dict[str, int], ...]
    """For each of the rung's keys, the row of the history that each value has."""
    history: Floats
    forest: Forest
    meetings: int


@dataclass(frozen=True)
class EnrollmentModel:
    quantile: float
    rungs: dict[str, Rung]
    """Best first. A rung is absent where the files lacked its columns."""
    sizes: SizeClusters
    most_fill: tuple[float, ...]
    """For each size cluster, how far its rooms have plausibly been filled."""

    def forecast(self, meetings: Sequence[Meeting]) -> list[Forecast]:
        names = list(map(self._rung_for, meetings))
        if len(different := set(names)) == 1:
            return self._forecast(names[0], meetings)
        found = {
            name: iter(
                self._forecast(name, [m for m, n in zip(meetings, names, strict=True) if n == name])
            )
            for name in different
        }
        return [next(found[name]) for name in names]

    def _rung_for(self, meeting: Meeting) -> str:
        for name in self.rungs:
            if RUNG_KINDS[name].applies(meeting):
                break
        return name

    def _forecast(self, name: str, meetings: Sequence[Meeting]) -> list[Forecast]:
        rung, (basis, _, describe, watched) = self.rungs[name], RUNG_KINDS[name]
        # Few cases raise the level, as in conformal prediction. Meetings with one first key,
        # such as a course's, are so alike that they are one case.
        cases = len(rung.rows[0]) or rung.meetings
        usual = min(self.quantile * (1 + 1 / cases), (1 + self.quantile) / 2)
        rows, numbers, warnings, levels = [], [], [], []
        for keys, own in map(describe, meetings):
            found = list(map(dict.get, rung.rows, keys, repeat(0)))
            unseen = [
                code for at, code in watched.items() if keys[at] and not found[at] and rung.rows[at]
            ]
            rows.append(found)
            numbers.append(own)
            warnings.append(tuple(unseen))
            # New courses are common, so the forest has learned their spread. The rest are not.
            is_strange = unseen and unseen[0] != "course_unseen"
            levels.append(usual + (1 - usual) / 3 if is_strange else usual)
        table = features(np.array(rows), np.array(numbers, np.float32), rung.history)
        forecasts = []
        for meeting, own, codes, (mean, upper) in zip(
            meetings, numbers, warnings, rung.forest.predict(table, levels), strict=True
        ):
            seats, scale = meeting.room_capacity, own[0]
            if rung.meetings < FEW_MEETINGS:
                upper, codes = max(upper, 1), (*codes, "little_data")
            most = ceil(seats * self.most_fill[self.sizes.of(seats)])
            if scale > most:  # the registrar expects the room to overflow
                most = max(most, min(ceil(scale), MAX_OVERFLOW * seats))
            people = max(min(round(upper * scale), most), 1)
            forecasts.append(Forecast(min(mean * scale, people), people, basis, codes))
        return forecasts
