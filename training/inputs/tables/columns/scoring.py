"""Scores a column for a field, by its header against the kind of its cells. Lower is surer.

A known spelling scores its rank, if the cells fit. A telling word in the header comes next. Last
come the cells alone, and such a choice is a guess.
"""

import re
from math import inf
from typing import NamedTuple

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.cells.days import NUMBERED_DAYS
from training.inputs.tables.cells.text import names_a_unit
from training.inputs.tables.cells.weeks import read_weeks
from training.inputs.tables.columns.assignment import DATE_FIELDS, Assignment, Column
from training.inputs.tables.columns.headers import Hint, header_words
from training.inputs.tables.columns.profile import Kind

SURE, BY_WORD, BY_CELLS = 10, 100, 200
"""A spelling that ranks under `SURE` means its field at every campus."""

NEARLY_ALL, _HALF = 0.9, 0.5
_MAX_NAMES, _MAX_FRACTIONS, _MAX_FACULTIES = 0.3, 0.2, 20
_FEW_ROWS, _MIN_LAST_WEEK, _MAX_DURATION_MINUTES = 5, 7, 4 * 60
_YEAR_AND_MORE = re.compile(r"20\d\d[-_/. ]?\w{1,2}")

_NUMBERS = (Kind.COUNT, Kind.NUMBER)
_CLOCKS = (Kind.TIME, Kind.MOMENT)
_DATES = (Kind.DATE, Kind.MOMENT, Kind.DATE_NUMBER)
_SIZES = ("room_capacity", "enrollment_cap", "capacity")
_AMOUNTS = (
    *(*_SIZES, "expected", "headcount", "fixed_headcount", "co2_ppm", "devices"),
    *("area_ft2", "area_m2"),
    *("weekly_hours", "avg_enrollment", "design_outdoor_air_cfm", "design_outdoor_air_ls"),
    *("minimum_outdoor_air_cfm", "minimum_outdoor_air_ls"),
)
KINDS: dict[str, tuple[Kind, ...]] = {
    "days": (Kind.DAYS, Kind.PATTERN),
    "times": (Kind.TIME_RANGE, Kind.PATTERN, Kind.TIME, Kind.WEEKS, Kind.CLOCK_NUMBER),
    "start_time": (*_CLOCKS, *_NUMBERS),
    "end_time": (*_CLOCKS, *_NUMBERS),
    "start_date": _DATES,
    "end_date": _DATES,
    "dates": (Kind.DATES, *_DATES),
    "weeks": (Kind.WEEKS, Kind.COUNT),
    "duration": (Kind.DURATION, Kind.TIME, *_NUMBERS),
    "timestamp": (Kind.MOMENT, Kind.DATE, Kind.NUMBER),
    "enrollment": (*_NUMBERS, Kind.OUT_OF),
} | dict.fromkeys(_AMOUNTS, _NUMBERS)
"""The kinds of cell that fit each field of values. The other fields hold labels."""
_NO_LABELS = (*_CLOCKS, Kind.DATES, Kind.PATTERN, Kind.TEXT)
_NEVER_PEOPLE = (
    *("acad_group", "division", "subject", "level", "component", "status", "part", "section"),
    *("class_id", "course_number"),
)


def fits(field: str, column: Column) -> bool:
    profile = column.profile
    if field in DAYS:  # a mark, or the times of that day
        marks = {mark for cell in profile.cells for mark in cell.upper().split()}
        return profile.holds(Kind.TIME_RANGE, Kind.FLAG) or len(marks) <= 3
    if field == "days" and profile.share_where(NUMBERED_DAYS.fullmatch) >= _HALF:
        return True
    fractions = profile.share(*_NUMBERS) - profile.share(Kind.COUNT)
    if field in (*_SIZES, "enrollment") and fractions > _MAX_FRACTIONS:  # as in `Enrolled/Cap`
        return False
    if field in KINDS:
        return profile.share(*KINDS[field]) >= _HALF
    return field in ("course_number", "bms_point") or profile.share(*_NO_LABELS) < _HALF


def may_hold_names(field: str, column: Column) -> bool:
    """Whether a column may hold people's names, and so must not be taken for a field.

    A room may well be named after someone, where a department or a section is not. Under a standard
    header, only what is plainly a name counts. `Faculty` is a part of the university at one campus,
    and who teaches at the next.
    """
    profile = column.profile
    if field == "acad_group" and "faculty" in header_words(column.header):
        codes = {cell for cell in profile.cells if re.fullmatch("[A-Z]{2,4}", cell)}
        codes = codes if len(codes) <= _MAX_FACULTIES else set()  # so many are initials
        if profile.share_where(lambda cell: names_a_unit(cell) or cell in codes) < _HALF:
            return True
    is_doubtful = (
        field in _NEVER_PEOPLE and column.header != field and column.holds(Kind.MAYBE_NAME)
    )
    if field == "bms_point":  # a BACnet address looks like a mail address
        return False
    return field not in KINDS and (is_doubtful or profile.share(Kind.NAME) >= _MAX_NAMES)


class Sign(NamedTuple):
    """How a field's column is known where no header spells the field."""

    word: Hint | None
    kinds: tuple[Kind, ...]
    """What it holds beside that word in its header, best first."""
    alone: tuple[Kind, ...] = ()
    """What shows it without the word."""
    against: tuple[Hint, ...] = ()


_ANY_CLOCK, _LABELS = ((*_CLOCKS, Kind.CLOCK_NUMBER), (Kind.CODE, Kind.NUMBER, Kind.WORDS))
SIGNS = {
    "start_time": Sign(Hint.START, _ANY_CLOCK, _ANY_CLOCK, (Hint.END, Hint.DURATION)),
    "end_time": Sign(Hint.END, _ANY_CLOCK, _ANY_CLOCK, (Hint.DURATION,)),
    "duration": Sign(Hint.DURATION, KINDS["duration"], (Kind.DURATION, Kind.TIME)),
    "times": Sign(Hint.TIME, (Kind.TIME_RANGE,), (Kind.TIME_RANGE, Kind.PATTERN), (Hint.ROOM,)),
    "days": Sign(Hint.DAYS, (Kind.DAYS, Kind.COUNT, Kind.WEEKS), (Kind.DAYS, Kind.PATTERN)),
    "dates": Sign(None, (), (Kind.DATES,)),
    "start_date": Sign(
        Hint.START, (Kind.DATE, Kind.DATE_NUMBER), (Kind.DATE,), (Hint.END, Hint.SEATS)
    ),
    "end_date": Sign(Hint.END, (Kind.DATE, Kind.DATE_NUMBER), (Kind.DATE,)),
    "weeks": Sign(Hint.WEEKS, KINDS["weeks"], KINDS["weeks"], (Hint.DAYS,)),
    "room": Sign(Hint.ROOM, (*_LABELS, Kind.TIME_RANGE), (Kind.CODE,), Hint.about_a_room()),
    "building": Sign(Hint.BUILDING, (Kind.WORDS, Kind.COUNT), (Kind.WORDS,)),
    "room_capacity": Sign(Hint.SEATS, _NUMBERS, against=(Hint.EXAM, Hint.NOT_A_MEETING)),
    "area_ft2": Sign(Hint.SQUARE_FEET, _NUMBERS[1:]),
    "area_m2": Sign(Hint.SQUARE_METRES, _NUMBERS[1:]),
    "term": Sign(Hint.TERM, (Kind.TERM, *_LABELS), (Kind.TERM,), (Hint.NOT_A_MEETING,)),
    "status": Sign(None, (), (Kind.STATUS,)),
    "course_number": Sign(Hint.COURSE, (Kind.COURSE,), against=(Hint.ROOM,)),
    "enrollment": Sign(Hint.ENROLLED, (Kind.COUNT, Kind.OUT_OF), against=(Hint.NOT_ENROLLED,)),
}


def score(field: str, column: Column, assigned: Assignment) -> float:
    """How well a column fits a field that its header does not spell. Infinite if not at all."""
    sign = SIGNS[field]
    has_word = sign.word in column.hints and column.holds(*sign.kinds)
    kinds = sign.kinds if has_word else sign.alone
    if column.says(*sign.against) or not column.holds(*kinds):
        return inf
    if not _is_plausible(field, column, assigned, has_word):
        return inf
    rank = next((at for at, kind in enumerate(kinds) if column.holds(kind)), 0)
    return (BY_WORD if has_word else BY_CELLS) + rank


def _is_plausible(field: str, column: Column, assigned: Assignment, has_word: bool) -> bool:
    """Whether a whole column passes a field's own test, beyond the kind of its cells."""
    profile, cells = column.profile, column.profile.cells
    are_numbers = column.holds(Kind.NUMBER) and not column.holds(Kind.MOMENT)
    match field:
        case "start_time" | "end_time" if are_numbers:
            return profile.share_where(lambda cell: cell[-1] in "0359" or "." in cell) > NEARLY_ALL
        case "start_time" | "end_time":
            return has_word or not is_duration(column)
        case "duration":
            return has_word or column.holds(Kind.DURATION) or is_duration(column)
        case "days" if column.holds(Kind.DAYS):  # `F` and `S` may be terms, and `M` and `F` sexes
            return has_word or len(profile.weekdays) > 2 or min(map(len, cells)) > 2
        case "days":
            are_days = column.holds(Kind.PATTERN) or all(map(NUMBERED_DAYS.fullmatch, cells))
            return are_days and not assigned.has_own_dates
        case "start_date" if column.says(Hint.TERM):
            return bool(assigned.of("end_date") or assigned.free(Kind.DATE)[1:])
        case "weeks" if lists_weeks(column):
            return has_word or not column.says(Hint.NOT_ENROLLED)
        case "weeks":
            return has_word and not assigned.has(*DATE_FIELDS)
        case "room" if not has_word:
            is_another = column.says(Hint.COURSE) or column.holds(Kind.TERM)
            return not is_another and ("room", 0) not in assigned.empty
        case "building" if not has_word:
            rooms = assigned.of("room")[0]
            fewest = 2 if len(rooms.raw) > _FEW_ROWS else 1
            is_few = fewest <= column.raw.nunique() <= 2 * rooms.raw.nunique()
            are_bare = rooms.profile.share_where(lambda cell: cell.strip()[0].isdigit()) > _HALF
            are_distinct = assigned.is_room_list and rooms.raw.is_unique
            is_needed = column.says(Hint.ROOM) or (are_bare and not are_distinct)
            is_another = column.says(Hint.COURSE, Hint.NOT_A_MEETING) or column.holds(Kind.FLAG)
            return is_few and is_needed and not is_another
        case "room_capacity":
            is_the_rooms = assigned.is_room_list or column.says(Hint.ROOM)
            return is_the_rooms and fits(field, column) and not column.holds(Kind.FLAG)
        case "area_ft2" | "area_m2":
            return column.says(Hint.AREA)
        case "term" if column.holds(Kind.TERM):
            return 2 * len(cells) <= len(column.raw) + 1
        case "term":
            return len(cells) > 1 and all(map(_YEAR_AND_MORE.fullmatch, cells))
        case "status":
            return any(cell.lower().startswith("cancel") for cell in cells)
    return not column.holds(Kind.FLAG) or field == "enrollment"


def is_duration(column: Column) -> bool:
    return column.says(Hint.DURATION) or column.start_minutes.median() <= _MAX_DURATION_MINUTES


def lists_weeks(column: Column) -> bool:
    last_weeks = column.values(lambda cell: max((end for _, end in read_weeks(cell)), default=0))
    return column.profile.share(Kind.WEEKS) > 0.2 and last_weeks.max() >= _MIN_LAST_WEEK
