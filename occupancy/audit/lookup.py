"""Looks up what a room was being served at given moments."""

from collections import Counter
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from occupancy.arrays import Ints
from occupancy.sensors.record import Timeline

UNSERVED = -1


class ServedLookup:
    """A timeline, to be looked up by moment. A position of `UNSERVED` is a gap in it."""

    def __init__(self, timeline: Timeline) -> None:
        self.starts, self.ends, self._which, self._answers = timeline

    def positions(self, at: Ints) -> Ints:
        """The answer that was being served at each moment, by its position.

        The second at which the record ends still counts, so a count just posted is audited.
        """
        found = self.starts.searchsorted(at, "right") - 1
        return np.where(at <= np.append(self.ends, 0)[found], found, UNSERVED)

    def bases(self, positions: Ints) -> NDArray[np.object_]:
        return np.array([answer.basis for answer in self._answers], object)[self._which[positions]]

    def column(self, name: str, otherwise: int) -> Ints:
        """A field by position. `otherwise` stands for None, and at `UNSERVED`."""
        values = [otherwise if v is None else v for v in map(attrgetter(name), self._answers)]
        return np.append(np.array(values, np.int64)[self._which], otherwise)

    def seconds_by_basis(self) -> Counter[str]:
        totals = np.bincount(self._which, self.ends - self.starts, len(self._answers))
        seconds = Counter[str]()
        for answer, total in zip(self._answers, totals.tolist(), strict=True):
            seconds[answer.basis] += int(total)
        return +seconds
