"""The cells that each field may take."""

import re

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.cells.days import NUMBERED_DAYS
from training.inputs.tables.cells.text import names_a_unit
from training.inputs.tables.columns.profile import Kind, Profile

_HALF = 0.5
_MAX_FACULTIES = 20
_MAX_NAMES = 0.3
_NUMBERS = (Kind.COUNT, Kind.NUMBER)
_TIMES = (Kind.TIME, Kind.MOMENT, *_NUMBERS)
_DATES = (Kind.DATE, Kind.MOMENT, Kind.DATE_NUMBER)
_MAX_FRACTIONS = 0.2
_SIZES = ("room_capacity", "enrollment_cap", "capacity")
_PEOPLE = (
    *(*_SIZES, "expected", "headcount", "fixed_headcount"),
    *("area_ft2", "area_m2", "weekly_hours", "avg_enrollment", "co2_ppm"),
    *("design_outdoor_air_cfm", "design_outdoor_air_ls"),
)
KINDS: dict[str, tuple[Kind, ...]] = {
    "days": (Kind.DAYS, Kind.PATTERN),
    "times": (Kind.TIME_RANGE, Kind.PATTERN, Kind.TIME, Kind.WEEKS, Kind.CLOCK_NUMBER),
    "start_time": _TIMES,
    "end_time": _TIMES,
    "start_date": _DATES,
    "end_date": _DATES,
    "dates": (Kind.DATES, *_DATES),
    "weeks": (Kind.WEEKS, Kind.COUNT),
    "duration": (Kind.DURATION, Kind.TIME, *_NUMBERS),
    "timestamp": (Kind.MOMENT, Kind.DATE, Kind.NUMBER),
    "enrollment": (*_NUMBERS, Kind.OUT_OF),
} | dict.fromkeys(_PEOPLE, _NUMBERS)
"""The fields that hold values. The others hold labels."""

_NO_LABELS = (Kind.TIME, Kind.MOMENT, Kind.DATES, Kind.PATTERN, Kind.TEXT)
_ORGANISATIONS = ("acad_group", "division", "subject", "level", "component", "status", "part")


def fits(field: str, profile: Profile) -> bool:
    if field in DAYS:
        return _marks_a_day(profile)
    if field == "days" and profile.share_where(NUMBERED_DAYS.fullmatch) >= _HALF:
        return True
    if field in (*_SIZES, "enrollment") and _holds_ratios(profile):
        return False
    if field in KINDS:
        return profile.share(*KINDS[field]) >= _HALF
    return field == "course_number" or profile.share(*_NO_LABELS) < _HALF


def _holds_ratios(profile: Profile) -> bool:
    """As `Enrolled/Cap` does, though it is exactly 1 for every full class."""
    return profile.share(*_NUMBERS) - profile.share(Kind.COUNT) > _MAX_FRACTIONS


def holds_names(field: str, header: str, profile: Profile) -> bool:
    """A room may well be named after someone, where a department or a section is not.

    Under a standard header, only what is plainly a name counts.
    """
    is_organisation = field in (*_ORGANISATIONS, "section", "class_id", "course_number")
    return profile.share(Kind.NAME) >= _MAX_NAMES or (
        is_organisation and header != field and profile.holds(Kind.MAYBE_NAME)
    )


def holds_faculties(profile: Profile) -> bool:
    """`Faculty` is a part of the university at one campus, and who teaches at the next."""
    codes = {cell for cell in profile.cells if re.fullmatch("[A-Z]{2,4}", cell)}
    if len(codes) > _MAX_FACULTIES:  # so many are people's initials
        codes = set()
    return profile.share_where(lambda cell: names_a_unit(cell) or cell in codes) >= _HALF


def _marks_a_day(profile: Profile) -> bool:
    """A mark, or the times of that day."""
    if profile.holds(Kind.TIME_RANGE, Kind.FLAG):
        return True
    return len({mark for cell in profile.cells for mark in cell.upper().split()}) <= 3
