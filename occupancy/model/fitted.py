"""The fitted model as a whole: each meeting is answered from the best evidence there is for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from occupancy.errors import BadInput
from occupancy.meeting import Forecast, Meeting, every_seat
from occupancy.model.attendance import AttendanceModel
from occupancy.model.counters import CounterDoubt
from occupancy.model.enrollment.model import EnrollmentModel
from occupancy.model.informal import InformalUse
from occupancy.model.regressions import Regression
from occupancy.names import match_key

TEACHERS = 1
_ENROLLMENT = attrgetter("enrollment")

Published = Literal["rit", "suny"]


@dataclass(frozen=True)
class Model:
    """A part is absent where the files held nothing to learn it from."""

    quantile: float
    rit: Regression | None = None
    suny: Regression | None = None
    enrollment: EnrollmentModel | None = None
    attendance: AttendanceModel | None = None
    informal: InformalUse | None = None
    groups: dict[str, str] = field(default_factory=dict)
    """The academic group of each subject, for requests that give only the subject."""
    doubted_counters: dict[str, CounterDoubt] = field(default_factory=dict)
    """By room id."""

    def forecast(self, meetings: Sequence[Meeting]) -> list[Forecast]:
        meetings = list(map(self._with_group, meetings))
        if not any(map(_ENROLLMENT, meetings)):
            return self._expected(meetings)
        known = [meeting.enrollment > 0 and meeting.settled for meeting in meetings]
        enrolled = iter(self._enrolled([m for m, yes in zip(meetings, known, strict=True) if yes]))
        unknown = [m for m, yes in zip(meetings, known, strict=True) if not yes]
        expected = map(_at_least_enrolled, self._expected(unknown), unknown)
        return [next(enrolled if yes else expected) for yes in known]

    def published(self, name: Published, meetings: Sequence[Meeting]) -> list[Forecast]:
        """A published regression with its plain NB quantile."""
        regression = self.rit if name == "rit" else self.suny
        if regression is None:
            raise BadInput(
                f'model: the files held no settled enrolment to fit "{name}" on. '
                "Leave `model` out, or fit section files."
            )
        return regression.forecast(list(map(self._with_group, meetings)), self.quantile)

    def _with_group(self, meeting: Meeting) -> Meeting:
        if meeting.acad_group or not (group := self.groups.get(match_key(meeting.subject))):
            return meeting
        return meeting._replace(acad_group=group)

    def _enrolled(self, meetings: list[Meeting]) -> list[Forecast]:
        everyone = [_everyone(meeting) for meeting in meetings]
        if not (meetings and self.attendance):
            return everyone
        turnouts = self.attendance.forecast(meetings)
        return [turnout or full for turnout, full in zip(turnouts, everyone, strict=True)]

    def _expected(self, meetings: list[Meeting]) -> list[Forecast]:
        if not meetings:
            return []
        if self.enrollment:
            return self.enrollment.forecast(meetings)
        if self.suny:
            # Room averages hide how far single meetings rise above them.
            averages = self.suny.forecast(meetings, self.quantile)
            return [
                average._replace(upper=max(average.upper, meeting.room_capacity))
                for average, meeting in zip(averages, meetings, strict=True)
            ]
        return [every_seat(meeting.room_capacity, "no_enrollment_model") for meeting in meetings]


def _everyone(meeting: Meeting) -> Forecast:
    people = meeting.enrollment + TEACHERS
    return Forecast(float(people), people, "enrollment")


def _at_least_enrolled(forecast: Forecast, meeting: Meeting) -> Forecast:
    """While registration is open, those who have enrolled so far can only raise a forecast."""
    return forecast.at_least(_everyone(meeting)) if meeting.enrollment else forecast
