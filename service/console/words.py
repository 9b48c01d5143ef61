"""The console's words for a room's state, for why it is at full air, and for an override."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from occupancy.bookings.overrides import EVERY_BUILDING, Override
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.warnings import DOUBTS
from occupancy.meeting import Basis
from occupancy.sensors.readings import Kind
from occupancy.wording import counted
from service.console.formats import Formats

State = Literal["class", "booked", "raised", "full", "closed", "fixed", "empty"]


class Link(NamedTuple):
    path: str
    label: str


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
    "live_devices": "Devices on the Wi-Fi",
    "fallback": "Full air",
}

READINGS: dict[Kind, str] = {
    "headcount": "People",
    "co2_ppm": "CO₂, ppm",
    "motion": "Motion",
    "devices": "Wi-Fi devices",
    "outdoor_air_cfm": "Outdoor air, cfm",
}

SOURCE_KINDS = {"term": "Registrar's export", "file": "Bookings file", "feed": "Feed"}

TROUBLES = {
    "model": "The model cannot be loaded. Answers come from the last one, or from enrolment.",
    "timetable": "The newest timetable cannot be loaded. Every room gets full air.",
    "database": "The database cannot be read. Bookings made here and readings may be missing.",
    "record": "What is sent is not being recorded, so the audit will have a gap.",
}

_SETTINGS, _UPLOAD = Link("settings", "Open the settings"), Link("upload", "Upload files")
_HELD = Link("sources#held", "Settle it")
_ACTIONS = {
    **dict.fromkeys(("timezone_not_set", "timetable_incomplete", "outside_term"), _SETTINGS),
    **dict.fromkeys(("term_not_loaded", "timetable_stale", "source_not_loaded"), _UPLOAD),
    **dict.fromkeys(("update_not_stored", "no_enrollment_model", "no_classes_in_term"), _UPLOAD),
    **dict.fromkeys(("unplaced_class", "hidden_from_feed", "group_missing", "room_renamed"), _HELD),
    "unclear_room": Link("sources#places", "Say what the place is"),
    "laboratory": Link("sources#laboratories", "Check the guesses"),
}

_STATE_OF_BASIS: dict[Basis, State] = {
    "fallback": "full",
    "booking": "booked",
    "fixed": "fixed",
    "live_count": "raised",
    "live_co2": "raised",
    "live_motion": "raised",
    "live_devices": "raised",
}


def state_of(period: Period, is_closed_day: bool) -> State:
    basis = period.forecast.basis
    if basis == "override":
        return "booked" if period.forecast.upper else "closed"
    if basis == "vacant":
        return "closed" if is_closed_day else "empty"
    return _STATE_OF_BASIS.get(basis, "class")


def warnings_of(period: Period) -> list[str]:
    """The warnings of a period's doubts, the weightiest first."""
    return list(dict.fromkeys(doubt.warning for doubt in period.doubts))


def action_for(warning: str, rooms: Iterable[Room]) -> Link | None:
    """The link to where a doubt can be settled, if a page can settle it."""
    return None if _are_listed_laboratories(warning, rooms) else _ACTIONS.get(warning)


def cure_for(warning: str, rooms: Iterable[Room]) -> str:
    """The warning's own cure, unless the page can be more exact."""
    if _are_listed_laboratories(warning, rooms):
        return "Usually nothing. Set `set_back_labs` only if exhaust and pressure rules allow"
    return DOUBTS[warning].cure


def _are_listed_laboratories(warning: str, rooms: Iterable[Room]) -> bool:
    return warning == "laboratory" and all(room.space_type for room in rooms)


def listed(names: list[str], most: int = 3) -> str:
    """Like `A, B, C and 4 more`."""
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def place_of(override: Override) -> str:
    """Like `SCI-101`, `zone AHU-1` or `all of SCI except SCI-9`."""
    if override.room_id or override.zone:
        return override.room_id or f"zone {override.zone}"
    is_campus = override.building == EVERY_BUILDING
    whole = "the whole campus" if is_campus else f"all of {override.building}"
    return f"{whole} except {listed(list(override.excepted))}" if override.excepted else whole


def described(override: Override, show: Formats) -> str:
    """Like `the closure of all of SCI, Mon 8 Sep 2025, all day`."""
    if override.closed:
        what = "the closure of"
    elif override.full_air:
        what = "the call for full air in"
    else:
        what = f"the booking for {counted(override.headcount, 'person', 'people')} in"
    return f"{what} {place_of(override)}, {show.span(override.start, override.end)}"
