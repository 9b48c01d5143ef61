"""Gives each field that no header spells its best-scoring column, or asks."""

import re
from itertools import permutations, product
from math import inf

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.cells.languages import day_readings, languages_of
from training.inputs.tables.cells.places import BARE_NUMBER
from training.inputs.tables.columns.assignment import Assignment, Column, without_repeats
from training.inputs.tables.columns.headers import Hint
from training.inputs.tables.columns.profile import MOST, Kind
from training.inputs.tables.columns.scoring import BY_CELLS, NEARLY_ALL, lists_weeks, score

_BARE_NUMBERS = re.compile(rf"\s*(?:{BARE_NUMBER.pattern})\s*$", re.IGNORECASE | re.MULTILINE)
_MIN_TERM_DAYS, _MIN_ROWS_TO_JUDGE, _MAX_CLASS_MINUTES = 28, 30, 5 * 60
_WITHOUT = {"room": "", "building": "if all are in one building"}


def propose(assigned: Assignment, *fields: str) -> None:
    """Give each field that is still wanted its best column. Several as good are asked about."""
    for worst, field in product((BY_CELLS, inf), fields):  # those with a telling word first
        if not (assigned.lacks(field, first_only=field == "room") and _is_wanted(field, assigned)):
            continue
        scores = {c: own for c in assigned.free() if (own := score(field, c, assigned)) < worst}
        lowest = min(scores.values(), default=inf)
        best = [column for column, own in scores.items() if own == lowest]
        if best and field.startswith(("start_", "end_")):
            best = _in_order(field, best, assigned, is_headed=lowest < BY_CELLS)
        if len(best := without_repeats(best)) == 1 and _is_sure(field, best[0], assigned):
            assigned.taken[field, 0] = best[0]
            assigned.guessed.update(best if lowest >= BY_CELLS else ())
        elif best:
            assigned.ask(field, best, without=_WITHOUT.get(field, "if none does"))


def _is_wanted(field: str, assigned: Assignment) -> bool:
    """Whether a sheet has a use for a field, given those that it has."""
    match field:
        case "start_time":
            return not assigned.has_times and assigned.lacks("times")
        case "end_time" | "duration":
            return assigned.lacks_end and (assigned.has_times or not assigned.lacks("start_time"))
        case "times":
            return assigned.lacks_end and ("start_time", 0) not in assigned.questions
        case "days":
            return not assigned.has_days and assigned.lacks(*DAYS)
        case "end_date" if dates := assigned.of("dates"):  # a `Date` may be the first of several
            return dates[0].holds(Kind.DATE) and _has_last_dates(assigned)
        case "end_date" if assigned.lacks("start_date"):
            return _has_last_dates(assigned)
        case "dates" | "start_date" | "end_date":
            is_dated = any(column.holds(Kind.MOMENT) for column in assigned.of("start_time"))
            is_open = assigned.lacks("start_date") or assigned.lacks("end_date")
            is_dated = is_dated or assigned.patterns_give("dates")
            return assigned.lacks("dates") and is_open and not is_dated
        case "weeks":
            return assigned.has_times and not assigned.has_own_dates
        case "room":
            return not assigned.patterns_give("room")
        case "building":  # without it, every room 101 would be the same room
            rooms = assigned.of("room")
            return bool(rooms) and rooms[0].profile.share_where(_BARE_NUMBERS.match) >= MOST
        case "room_capacity":
            return not (assigned.is_room_list and assigned.has("capacity"))
        case "area_ft2" | "area_m2":
            return assigned.lacks("area_ft2", "area_m2")
    return True


def _has_last_dates(assigned: Assignment) -> bool:
    return any(column.says(Hint.END) for column in assigned.free(Kind.DATE))


def _in_order(
    field: str, columns: list[Column], assigned: Assignment, is_headed: bool
) -> list[Column]:
    """The candidates for a start or an end. Of two, the earlier is the start."""
    are_times = field.endswith("_time")
    read = (lambda column: column.start_minutes) if are_times else assigned.day_numbers
    columns = without_repeats(columns, read)
    if field.startswith("end_"):
        starts = assigned.of(*(("start_time", "times", "days") if are_times else ("start_date",)))
        if not starts:
            return columns
        least = 1 if are_times else 0
        later = [c for c in columns if (read(c) - read(starts[0])).median() >= least]
        return later or [c for c in columns if is_headed and not c.holds(Kind.NUMBER)]
    are_numbers = not is_headed and all(
        c.holds(Kind.NUMBER) and not c.says(Hint.TIME) for c in columns
    )
    for first, last in permutations(columns) if len(columns) == 2 else ():
        spans = (read(last) - read(first)).dropna()
        if spans.between(0, _MAX_CLASS_MINUTES if are_numbers else inf).mean() >= NEARLY_ALL:
            return [first]
    is_lone_date = not (are_times or is_headed) and len(columns) == 1 and assigned.lacks("end_date")
    if is_lone_date:
        _take_lone_date(columns[0], assigned)
    return [] if are_numbers or is_lone_date else columns


def _take_lone_date(column: Column, assigned: Assignment) -> None:
    """Take a sheet's only dates as the meetings' if it has no days, or they agree. Or ask."""
    is_sure = not assigned.has_days and len(column.profile.cells) > 1
    for days in assigned.of("days")[:1]:
        language, dates = languages_of(days.profile.cells, {})[0], assigned.day_numbers(column)
        own = days.values(lambda cell: DAYS.index(day_readings(cell).get(language, "?")) + 1)  # noqa: B023
        is_sure = ((dates - 1) % 7 + 1 == own)[dates.notna()].mean() >= NEARLY_ALL
    if is_sure:
        assigned.taken["dates", 0] = column
        assigned.guessed.add(column)
    else:
        assigned.ask("dates", [column], "a column of dates may or may not say when classes meet")


def _is_sure(field: str, column: Column, assigned: Assignment) -> bool:
    """Whether a field's only candidate may be taken. If not, it is asked about."""
    match field:
        case "end_time":
            return assigned.has_times
        case "end_date":  # classes run for a day or for weeks; a few days are some deadline
            spans = (assigned.days_between(start, column) for start in assigned.of("start_date"))
            return any(days == 0 or days >= _MIN_TERM_DAYS for days in spans)
        case "weeks":
            return lists_weeks(column)
        case "room" if assigned.is_room_list and not column.says(Hint.ROOM):
            return 2 * column.raw.nunique() > len(column.raw)
        case "room" if not column.says(Hint.ROOM):
            filled = column.raw[column.raw != ""]  # a room has several classes, and a course few
            is_reused = len(filled) < _MIN_ROWS_TO_JUDGE or 2 * filled.nunique() < len(filled)
            is_a_course = column.holds(Kind.COURSE) and not assigned.has("course_number")
            is_another = is_a_course or assigned.has("building")
            return is_reused and 2 * len(filled) > len(column.raw) and not is_another
    return field != "building" or column.says(Hint.BUILDING, Hint.ROOM)
