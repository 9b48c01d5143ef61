"""The hours across a chart or a timeline. It counts real time, so a clock change moves no block."""

import datetime as dt
from collections.abc import Iterable
from typing import NamedTuple

from occupancy.campus.clock import minute_ranges
from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.campus.settings.campus import CampusSettings
from occupancy.ventilation.fans import spans_on

_HOUR = 3600


class Tick(NamedTuple):
    left: float
    hour: int


class Axis(NamedTuple):
    start: int
    end: int
    zone: dt.tzinfo

    @classmethod
    def whole_day(cls, day: dt.date, zone: dt.tzinfo) -> "Axis":
        return cls(start_of(day, zone), start_of(day + ONE_DAY, zone), zone)

    @classmethod
    def around(cls, day: dt.date, campus: CampusSettings, moments: Iterable[int]) -> "Axis":
        """The usual open hours, widened by whole hours to take in some moments."""
        first, last, zone = cls.whole_day(day, campus.zone)
        opening = spans_on(day, minute_ranges(campus.open_hours, campus.open_hours), zone)
        shown = [*moments, *(edge for span in opening for edge in span)]
        start = min(shown) - (min(shown) - first) % _HOUR
        end = max(shown) + (first - max(shown)) % _HOUR
        return cls(max(start, first), min(end, last), zone)

    @property
    def hours(self) -> float:
        return (self.end - self.start) / _HOUR

    def left(self, moment: float) -> float:
        """Where a moment is, in percent of the width."""
        share = (moment - self.start) / (self.end - self.start)
        return round(100 * min(max(share, 0), 1), 2)

    def place(self, start: int, end: int) -> str:
        """The style that puts a block over a span."""
        return f"left:{self.left(start)}%;width:{self.left(end) - self.left(start):.2f}%"

    def holds(self, moment: int) -> bool:
        return self.start <= moment < self.end

    def ticks(self) -> list[Tick]:
        moments = range(self.start, self.end, _HOUR)
        return [Tick(self.left(each), on_the_clock(each, self.zone).hour) for each in moments]
