"""Levels and readings over a day, as the paths of an SVG chart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from occupancy.sensors.readings import Series
from service.console.axis import Axis

_MAX_DOTS = 300


class Level(NamedTuple):
    """One step of a chart: a height from one moment to another."""

    start: int
    end: int
    height: float


class Chart:
    """A chart's paths, by CSS class. Coordinates are in percent of the width and the height."""

    def __init__(self, axis: Axis, highest: float) -> None:
        self.axis, self.top = axis, _round_top(highest)
        self.paths: dict[str, str] = {}

    def area(self, name: str, steps: Iterable[Level]) -> None:
        left = self.axis.left
        self.paths[name] = "".join(
            f"M{left(start)} 100V{self._down(height)}H{left(end)}V100Z"
            for start, end, height in steps
        )

    def levels(self, name: str, steps: Iterable[Level]) -> None:
        left = self.axis.left
        self.paths[name] = "".join(
            f"M{left(start)} {self._down(height)}H{left(end)}" for start, end, height in steps
        )

    def limit(self, name: str, height: float) -> None:
        self.levels(name, [Level(self.axis.start, self.axis.end, height)])

    def dots(self, name: str, series: Series) -> None:
        """Draw readings. Of those too close to tell apart, only the highest is drawn."""
        peaks: dict[int, tuple[int, float]] = {}
        for at, value in zip(series.at.tolist(), series.values.tolist(), strict=True):
            left = self.axis.left(at)
            column = int(left * _MAX_DOTS / 100)
            peaks[column] = max(peaks.get(column, (value, left)), (value, left))
        self.paths[name] = "".join(
            f"M{left} {self._down(value)}h0" for value, left in peaks.values()
        )

    def _down(self, height: float) -> float:
        """How far below the top a height is."""
        return round(100 * (1 - height / self.top), 2)


def summed(steps: Iterable[Level]) -> Sequence[Level]:
    """Overlapping steps, as consecutive ones."""
    changes: dict[int, float] = defaultdict(float)
    for start, end, height in steps:
        changes[start] += height
        changes[end] -= height
    edges = sorted(changes)
    heights = accumulate(changes[edge] for edge in edges)
    return [Level(*span, height) for span, height in zip(pairwise(edges), heights, strict=False)]


def _round_top(highest: float) -> int:
    """A round number a little above the highest, whose half is round too."""
    wanted = max(highest * 1.05, 10)
    step: int = 2 * 10 ** floor(log10(wanted / 4))
    return step * ceil(wanted / step)
