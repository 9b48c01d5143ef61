"""How the pages show things: airflows in the campus's unit, moments on its clock, and numbers."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import lru_cache

from occupancy.campus.moments import SECONDS_A_DAY, on_the_clock
from occupancy.campus.settings.campus import CampusSettings
from occupancy.ventilation.room import M2_PER_FT2, in_unit
from occupancy.wording import counted, full_day, short_day


@dataclass(frozen=True)
class Formats:
    zone: dt.tzinfo
    unit: str

    @classmethod
    def of(cls, campus: CampusSettings) -> "Formats":
        return cls(campus.zone, campus.airflow_unit)

    def in_unit(self, cfm: float) -> float:
        return in_unit(cfm, self.unit)

    def air(self, cfm: float) -> str:
        return f"{self.in_unit(cfm):,.0f}\N{NO-BREAK SPACE}{self.unit}"

    def area(self, ft2: float) -> str:
        area, unit = (ft2, "ft²") if self.unit == "cfm" else (ft2 * M2_PER_FT2, "m²")
        return f"{area:,.0f}\N{NO-BREAK SPACE}{unit}"

    def date(self, moment: int) -> dt.date:
        return on_the_clock(moment, self.zone).date()

    def clock(self, moment: int) -> str:
        """A time that the clocks show twice that day comes with its zone."""
        clock = on_the_clock(moment, self.zone)
        is_repeated = clock.replace(fold=0).utcoffset() != clock.replace(fold=1).utcoffset()
        return clock.strftime("%H:%M %Z" if is_repeated else "%H:%M")

    def times(self, start: int, end: int, day: dt.date) -> str:
        """A span on a page about one day. An end on another day is dated."""
        first = self.clock(start) if self.date(start) == day else self.moment(start)
        last = self._end_clock(end)
        if self.date(end - 1) != day:
            last = f"{short_day(self.date(end - 1))}, {last}"
        return f"{first}\N{EN DASH}{last}"

    def span(self, start: int, end: int) -> str:
        first, last = self.date(start), self.date(end - 1)
        if (self.clock(start), self._end_clock(end)) != ("00:00", "24:00"):
            return f"{full_day(first)}, {self.times(start, end, first)}"
        if first == last:
            return f"{full_day(first)}, all day"
        return f"{short_day(first)} to {full_day(last)}"

    def moment(self, moment: int) -> str:
        return f"{short_day(self.date(moment))}, {self.clock(moment)}"

    def field(self, moment: int) -> str:
        """The value of a form's date-and-time box."""
        return on_the_clock(moment, self.zone).strftime("%Y-%m-%dT%H:%M")

    def _end_clock(self, end: int) -> str:
        return self.clock(end).replace("00:00", "24:00")


def long_day(day: dt.date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def duration(seconds: float) -> str:
    """Rounded down, in the largest unit of which there are at least two."""
    for unit, length in (("day", SECONDS_A_DAY), ("hour", 3600)):
        if seconds >= 2 * length:
            return counted(seconds // length, unit)
    return counted(max(seconds, 0) // 60, "minute")


def against(amount: float, baseline: float) -> str:
    """Like `18% less`, `7% more` or `the same`."""
    percent = round(100 * (amount / baseline - 1)) if baseline else 0
    return f"{abs(percent)}% {'more' if percent > 0 else 'less'}" if percent else "the same"


def capital_first(text: str) -> str:
    """Text with a capital first letter. Unlike `capitalize`, it leaves the rest as it is."""
    return text[:1].upper() + text[1:]


def month(year_and_month: str) -> str:
    return f"{dt.date.fromisoformat(f'{year_and_month}-01'):%b %Y}"


def whole(number: float) -> str:
    return f"{round(number):,}".replace("-", "\N{MINUS SIGN}")


def roughly(number: float, unit: str) -> str:
    """To two significant figures, which is all that an estimate has. A sign like $ goes first."""
    sign, size = "\N{MINUS SIGN}" * (round(number) < 0), whole(float(f"{abs(number):.2g}"))
    return f"{sign}{size}\N{NO-BREAK SPACE}{unit}" if unit.isalpha() else f"{sign}{unit}{size}"


@lru_cache(maxsize=65_536)
def by_number(name: str) -> str:
    """A sort key that puts room 9 before room 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name.casefold())
