"""The console's words for a room's state, and for why a room is at full air."""

from typing import Literal

from occupancy.forecast.period import Period
from occupancy.forecast.warnings import FALLBACKS
from occupancy.meeting import Basis
from occupancy.sensors.readings import Kind

State = Literal["class", "booked", "raised", "full", "closed", "fixed", "empty"]

STATES: dict[State, str] = {
    "class": "Class",
    "booked": "Booked",
    "raised": "Raised by a sensor",
    "full": "Full air",
    "closed": "Closed",
    "fixed": "Fixed headcount",
    "empty": "Empty",
}

BASES: dict[Basis, str] = {
    "room_profile": "Forecast from the seats",
    "class_profile": "Forecast from the kind of class",
    "course_history": "Forecast from the course's past",
    "enrollment": "Everyone enrolled",
    "attendance": "Forecast from counted attendance",
    "booking": "An exam or event",
    "fixed": "A fixed headcount",
    "vacant": "Nothing booked",
    "override": "Entered by an operator",
    "live_count": "A count above the forecast",
    "live_co2": "CO₂ over the limit",
    "live_motion": "Motion in an empty room",
    "fallback": "Full air",
}

CAUSES = {
    "timezone_not_set": "No time zone is set",
    "timetable_incomplete": "The timetable may be incomplete",
    "outside_term": "The date is outside every term",
    "term_not_loaded": "The term's classes are not loaded",
    "source_not_loaded": "A source has never been loaded",
    "timetable_stale": "A source is out of date",
    "hidden_from_feed": "A feed does not show the room",
    "unplaced_class": "A class has no usable time",
    "unclear_room": "A booking's room is unclear",
    "unclear_status": "A class may or may not be cancelled",
    "group_missing": "An academic group is missing",
    "room_renamed": "The building seems to be renamed",
    "no_classes_in_term": "No classes this term",
    "laboratory": "Laboratories keep their air",
    "class_size_unknown": "A class's size is unknown",
    "no_enrollment_model": "There is no model to forecast from",
    "database_unavailable": "The database cannot be read",
    "room_removed": "The room has left the room list",
    "fault": "Roomcast failed",
}
"""A heading for each reason for full air."""

READINGS: dict[Kind, str] = {"headcount": "People", "co2_ppm": "CO₂, ppm", "motion": "Motion"}

SOURCE_KINDS = {"term": "Registrar's export", "file": "Bookings file", "feed": "Feed"}

TROUBLES = {
    "model": "The model cannot be loaded. Answers come from the last one, or from enrolment.",
    "timetable": "The newest timetable cannot be loaded. Answers come from the last one.",
    "database": "The database cannot be read. Bookings made here and readings may be missing.",
    "record": "What is sent is not being recorded, so the audit will have a gap.",
}

_STATE_OF_BASIS: dict[Basis, State] = {
    "fallback": "full",
    "booking": "booked",
    "fixed": "fixed",
    "live_count": "raised",
    "live_co2": "raised",
    "live_motion": "raised",
}


def state_of(period: Period, is_closed_day: bool) -> State:
    basis = period.forecast.basis
    if basis == "override":
        return "booked" if period.forecast.upper else "closed"
    if basis == "vacant":
        return "closed" if is_closed_day else "empty"
    return _STATE_OF_BASIS.get(basis, "class")


def causes_of(period: Period) -> list[str]:
    """The warnings that put a period at full air, the weightiest first."""
    if period.forecast.basis != "fallback":
        return []
    return [code for code in period.forecast.warnings if code in FALLBACKS] or ["fault"]


def cause_heading(code: str) -> str:
    return CAUSES.get(code) or FALLBACKS[code].cause


def listed(names: list[str], most: int = 3) -> str:
    """Like `A, B, C and 4 more`."""
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
