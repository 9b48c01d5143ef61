"""Finds a class's size, term and course in the columns that no header explained."""

import re

from training.inputs.tables.cells.numbers import read_people
from training.inputs.tables.columns.assignment import Assignment, Column
from training.inputs.tables.columns.days_and_dates import has_own_dates
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.profile import Kind

_MAX_USUAL_CLASS = 400
_YEAR_AND_MORE = re.compile(r"20\d\d[-_/. ]?\w{1,2}")


def choose_enrollment(assigned: Assignment) -> None:
    """Cells cannot tell an enrolment from a cap, so without a header's word it is asked for."""
    if assigned.is_settled("enrollment"):
        return
    counts = [*assigned.free(Kind.COUNT, Kind.OUT_OF), *assigned.of("headcount", "expected")]
    headed = [c for c in counts if c.says(Hint.ENROLLED) and not c.says(Hint.NOT_ENROLLED)]
    sized = [c for c in counts if _may_be_sizes(c) and not c.says(Hint.NOT_ENROLLED, Hint.ROOM)]
    unused = [column for column in sized if column in assigned.free()]
    if headed:
        assigned.take_or_ask("enrollment", headed)
    elif has_own_dates(assigned) and (assigned.has("expected") or not unused):
        return  # bookings
    elif assigned.has("expected") and not any(column.says(Hint.PEOPLE) for column in unused):
        assigned.take("enrollment", assigned.taken.pop(("expected", 0)))
    else:
        sized.sort(key=lambda column: not column.says(Hint.PEOPLE))
        doubt = "no filled column reads as `enrollment`"
        assigned.ask("enrollment", sized, doubt, without="if the file has no class sizes")


def _may_be_sizes(column: Column) -> bool:
    if column.holds(Kind.OUT_OF):
        return True
    people = column.values(read_people).dropna()
    is_row_number = len(people) > 2 and (people.diff().dropna() == 1).all()
    return not is_row_number and people.median() <= _MAX_USUAL_CLASS and not column.holds(Kind.FLAG)


def choose_labels(assigned: Assignment) -> None:
    if not assigned.is_settled("term"):
        terms = [c for c in assigned.free(Kind.TERM) if 2 * len(c.profile.cells) <= len(c.raw) + 1]
        terms = [column for column in terms if not column.says(Hint.NOT_A_MEETING)]
        terms = terms or [column for column in assigned.free() if _is_headed_as_terms(column)]
        assigned.take_or_ask("term", [c for c in terms if not c.holds(Kind.NUMBER)][:1] or terms)
    states = [c for c in assigned.free(Kind.STATUS) if any(map(_is_cancelled, c.profile.cells))]
    if len(states) == 1 and not assigned.is_settled("status"):
        assigned.take("status", states[0])
    courses = assigned.free(Kind.COURSE)
    courses = [c for c in courses if c.says(Hint.COURSE) and not c.says(Hint.ROOM)]
    if len(courses) == 1 and not assigned.is_settled("course_number"):
        assigned.take("course_number", courses[0])


def _is_headed_as_terms(column: Column) -> bool:
    """Several codes that each have a year in them, such as 20153, under a header like `yr_term`."""
    has_years = column.profile.share_where(_YEAR_AND_MORE.fullmatch) == 1
    return column.says(Hint.TERM) and has_years and len(column.profile.cells) > 1


def _is_cancelled(cell: str) -> bool:
    return cell.lower().startswith("cancel")
