"""The unit of prediction, and what is predicted of it."""

import datetime as dt
from typing import Literal, NamedTuple

Basis = Literal[
    "room_profile",
    "class_profile",
    "course_history",
    "enrollment",
    "attendance",
    "booking",
    "fixed",
    "vacant",
    "override",
    "live_count",
    "live_co2",
    "live_motion",
    "live_devices",
    "fallback",
]

NO_TIME = -1
MINUTES_A_DAY = 24 * 60
MAX_PEOPLE = 100_000
"""Above any room on any campus: the limit on seats, enrolments and counts."""
PLACEHOLDERS = (999, 9999, 99_999)
"""What registrars enter as a capacity when there is none."""
_MAX_PLACEHOLDER_CAP = 2
_MAX_SEATS_A_PLACE = 25


def minutes_between(start_time: int, end_time: int) -> int:
    """From one time of day to the next time that the clock shows another; 0 if one is unknown."""
    if NO_TIME in (start_time, end_time):
        return 0
    return (end_time - start_time) % MINUTES_A_DAY or MINUTES_A_DAY


class Meeting(NamedTuple):
    """Everyone in one room at one time. Every default means "not known".

    Term, level and component are in the words of `campus.vocabulary`. Other text is spelt as
    its source spelt it, so compare it through `match_key`.
    """

    room_capacity: int
    seats_estimated: bool = False
    room_id: str = ""
    building: str = ""
    campus: str = ""
    term: str = ""
    subject: str = ""
    course_number: str = ""
    acad_group: str = ""
    level: str = ""
    component: str = ""
    days: str = ""
    """Letters of MTWRFSU, in that order."""
    start_time: int = NO_TIME
    """Minutes after midnight."""
    end_time: int = NO_TIME
    """Minutes after midnight; before `start_time` if the meeting runs into the next day."""
    start_date: dt.date | None = None
    end_date: dt.date | None = None
    enrollment_cap: int = 0
    enrollment: int = 0
    settled: bool = True
    """False while registration is open: the enrolment is then only a lower bound."""
    weekly_hours: float = 0.0
    """Hours of classes that the room holds in a week."""
    date: dt.date | None = None
    """The one day that is asked about."""

    @property
    def minutes(self) -> int:
        """How long it lasts, past midnight too; 0 if that is not known."""
        return minutes_between(self.start_time, self.end_time)

    @property
    def has_placeholder_cap(self) -> bool:
        """Registrars enter a tiny cap to keep a section closed until its size is decided."""
        cap = self.enrollment_cap
        return 0 < cap <= max(_MAX_PLACEHOLDER_CAP, self.room_capacity / _MAX_SEATS_A_PLACE)

    @property
    def label(self) -> str:
        return f"{self.subject} {self.course_number}".strip() or "a class"

    @property
    def people(self) -> int:
        return self.enrollment

    @property
    def kind(self) -> str:
        return self.component

    @property
    def slot(self) -> tuple[object, ...]:
        """Its room and times. Whatever one source lists in one slot is summed."""
        times = (self.days, self.start_time, self.end_time)
        return self.room_id, *times, self.start_date, self.end_date

    @property
    def is_one_off(self) -> bool:
        return bool(self.start_date) and self.start_date == self.end_date

    @property
    def begins(self) -> tuple[object, ...]:
        """When it begins, for matching with a row that says that it is cancelled."""
        return self.start_date if self.is_one_off else self.days, self.start_time

    def with_people(self, people: int) -> "Meeting":
        return self._replace(enrollment=people)


class Forecast(NamedTuple):
    """People expected: the mean, and the upper quantile before the safety multiplier."""

    mean: float
    upper: int
    basis: Basis
    warnings: tuple[str, ...] = ()

    def at_least(self, other: "Forecast") -> "Forecast":
        """This forecast, with each number raised to the other's."""
        return self._replace(mean=max(self.mean, other.mean), upper=max(self.upper, other.upper))

    def warning(self, code: str) -> "Forecast":
        """This forecast, with one more warning."""
        return self if code in self.warnings else self._replace(warnings=(*self.warnings, code))


def exactly(people: int, basis: Basis) -> Forecast:
    """The answer when a number is given or counted, and not forecast."""
    return Forecast(float(people), people, basis)


def every_seat(seats: int, reason: str) -> Forecast:
    """The answer when nothing is trustworthy."""
    return Forecast(float(seats), seats, "fallback", (reason,))
