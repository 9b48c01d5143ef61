"""The unit of prediction, and what is predicted of it."""

import datetime as dt
from typing import Literal, NamedTuple

Basis = Literal[
    "room_profile",
    "class_profile",
    "course_history",
    "enrollment",
    "attendance",
    "vacant",
    "override",
    "live_count",
    "fallback",
]

NO_TIME = -1
MINUTES_A_DAY = 24 * 60
MAX_PEOPLE = 100_000
"""Above any room on any campus: the limit on seats, enrolments and counts."""
PLACEHOLDERS = (999, 9999, 99_999)
"""What registrars enter as a capacity when there is none."""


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


class Forecast(NamedTuple):
    """People expected: the mean, and the upper quantile before the safety multiplier."""

    mean: float
    upper: int
    basis: Basis
    warnings: tuple[str, ...] = ()

    def at_least(self, other: "Forecast") -> "Forecast":
        """This forecast, with each number raised to the other's."""
        return self._replace(mean=max(self.mean, other.mean), upper=max(self.upper, other.upper))


def exactly(people: int, basis: Basis) -> Forecast:
    """The answer when a number is given or counted, and not forecast."""
    return Forecast(float(people), people, basis)


def every_seat(seats: int, reason: str) -> Forecast:
    """The answer when nothing is trustworthy."""
    return Forecast(float(seats), seats, "fallback", (reason,))
