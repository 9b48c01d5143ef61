"""The fitted model as a whole: each meeting is answered from the best evidence there is for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from occupancy.errors import BadInput
from occupancy.meeting import Forecast, Meeting, every_seat, exactly
from occupancy.model.attendance import AttendanceModel
from occupancy.model.counters import COUNTER_DOUBTED, CounterDoubt
from occupancy.model.enrollment.model import EnrollmentModel
from occupancy.model.informal import InformalUse
from occupancy.model.regressions import Regression
from occupancy.names import match_key

TEACHERS = 1

Published = Literal["rit", "suny"]


@dataclass(frozen=True)
class Model:
    """All that a fit has learned. A part is absent where the files held nothing to teach it."""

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
        """Forecasts attendance where the enrolment is settled, and enrolment where it is not."""
        meetings = list(map(self._with_group, meetings))
        attending = iter(self._attending([m for m in meetings if _is_enrolled(m)]))
        enrolling = iter(self._enrolling([m for m in meetings if not _is_enrolled(m)]))
        return [next(attending if _is_enrolled(m) else enrolling) for m in meetings]

    def published(self, name: Published, meetings: Sequence[Meeting]) -> list[Forecast]:
        """Forecasts by a published regression alone, with its plain NB quantile."""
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

    def _attending(self, meetings: list[Meeting]) -> list[Forecast]:
        if not (meetings and self.attendance):
            return [self._unless_doubted(meeting, None) for meeting in meetings]
        return list(map(self._unless_doubted, meetings, self.attendance.forecast(meetings)))

    def _unless_doubted(self, meeting: Meeting, from_counts: Forecast | None) -> Forecast:
        """The forecast from counts, or else everyone enrolled.

        Where a counter is doubted but its fall may be real, the class's earlier peak stands.
        """
        if not (doubt := self.doubted_counters.get(meeting.room_id)):
            return from_counts or _everyone(meeting)
        peak = self.attendance.earlier_peak(meeting) if self.attendance else None
        forecast = peak if peak and doubt.may_be_real else _everyone(meeting)
        return forecast.warning(COUNTER_DOUBTED)

    def _enrolling(self, meetings: list[Meeting]) -> list[Forecast]:
        if not meetings:
            return []
        asked = [m._replace(enrollment_cap=0) if m.has_placeholder_cap else m for m in meetings]
        return list(map(_at_least_known, self._from_history(asked), meetings))

    def _from_history(self, meetings: list[Meeting]) -> list[Forecast]:
        if self.enrollment:
            return self.enrollment.forecast(meetings)
        if self.suny:
            # Room averages hide how far single meetings rise above them.
            averages = self.suny.forecast(meetings, self.quantile)
            return list(map(_at_least_seats, averages, meetings))
        return [every_seat(meeting.room_capacity, "no_enrollment_model") for meeting in meetings]


def _is_enrolled(meeting: Meeting) -> bool:
    return meeting.enrollment > 0 and meeting.settled


def _everyone(meeting: Meeting) -> Forecast:
    """Everyone who is enrolled, and the teacher."""
    return exactly(meeting.enrollment + TEACHERS, "enrollment")


def _at_least_seats(forecast: Forecast, meeting: Meeting) -> Forecast:
    return forecast._replace(upper=max(forecast.upper, meeting.room_capacity))


def _at_least_known(forecast: Forecast, meeting: Meeting) -> Forecast:
    """Raises a forecast to those enrolled so far and, with a placeholder cap, to the seats."""
    if meeting.has_placeholder_cap:
        forecast = _at_least_seats(forecast, meeting)
    return forecast.at_least(_everyone(meeting)) if meeting.enrollment else forecast
