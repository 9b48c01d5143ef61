"""Chooses the columns that say when, where and how many, and so what a sheet holds."""

from enum import StrEnum

import pandas as pd

from occupancy.campus.weekdays import DAYS
from occupancy.sensors.readings import PEOPLE_KINDS
from occupancy.ventilation.room import space_type_of
from training.inputs.tables.cells.numbers import read_people
from training.inputs.tables.cells.places import is_laboratory
from training.inputs.tables.columns.assignment import DATE_FIELDS, Assignment, Column
from training.inputs.tables.columns.headers import FURTHER_SLOTS, Hint, header_words
from training.inputs.tables.columns.profile import Kind
from training.inputs.tables.columns.proposing import propose
from training.inputs.tables.columns.spelt import MAY_BE_NAMES, take_named, take_spelt
from training.inputs.tables.columns.weekday_columns import choose_weekday_columns

_OF_A_CLASS = ("days", "dates", "subject", "course_number", "section", "enrollment", *DAYS)
_WHEN = ("days", "times", "start_time", *DATE_FIELDS)
_KEPT_IF_EMPTY = ("room", "enrollment", "days", "times", "start_time", "end_time")
_IN_A_ROOM_LIST = {"expected": "capacity", "enrollment_cap": "capacity", "course_number": "room"}
"""What `Size`, `Cap` and `Number` mean there."""
_MAX_REPEATED_ROOMS = 0.3  # a list has each room once
_MAX_CAMPUSES_A_ROOM, _MAX_USUAL_CLASS = 1.5, 400


class Content(StrEnum):
    SECTIONS = "sections"
    BOOKINGS = "bookings"
    ROOMS = "rooms"
    COUNTED = "counted meetings"
    READINGS = "readings"


def choose_columns(assigned: Assignment, given_as: Content) -> Content:
    """Give each field its column, and say what the sheet holds. Sections may turn out otherwise."""
    take_named(assigned)
    take_spelt(assigned)
    may_be_any, content = given_as == Content.SECTIONS, given_as
    if may_be_any and assigned.has("timestamp") and assigned.has(*PEOPLE_KINDS):
        return Content.READINGS
    if given_as != Content.ROOMS:
        _choose_when(assigned)
    assigned.is_room_list = given_as == Content.ROOMS or (may_be_any and _lists_rooms(assigned))
    _choose_where(assigned)
    if assigned.is_room_list:
        content = Content.ROOMS
    else:
        propose(assigned, "term", "status", "course_number")
        content = _choose_enrollment(assigned) if may_be_any else content
    for role, column in assigned.empty.items():
        is_met = not assigned.lacks(role[0]) or (role[0] == "days" and assigned.has(*DAYS))
        if role[0] in _KEPT_IF_EMPTY and not is_met:
            assigned.taken[role] = column
    _settle_capacity(assigned)
    return content


def _choose_when(assigned: Assignment) -> None:
    taken = assigned.taken
    taken.pop(("timestamp", 0), None)
    _settle_further_slots(assigned)
    days = taken.get(("days", 0))
    if days and not days.holds(Kind.DAYS, Kind.PATTERN) and not assigned.is_named("days"):
        spelt = (c for c in assigned.free(Kind.DAYS) if c.says(Hint.DAYS))  # beside their numbers
        taken["days", 0] = next(spelt, days)
    choose_weekday_columns(assigned)
    whens = (Kind.TIME, Kind.TIME_RANGE, Kind.PATTERN, Kind.DATE, Kind.DATES, Kind.MOMENT)
    for column in assigned.free(*whens, Kind.WEEKS, Kind.DURATION):
        if column.says(Hint.NOT_A_MEETING):
            column.why_unused = "its header says that it is not about when a class meets"
    if not assigned.has_times:  # `Start Date` may hold the time as well
        for date, time in zip(DATE_FIELDS, ("start_time", "start_time", "end_time"), strict=True):
            if (date, 0) in taken and taken[date, 0].holds(Kind.MOMENT) and assigned.lacks(time):
                taken[time, 0] = taken[date, 0]
    is_first = ("end_date", 0) in taken and ("dates", 0) in taken and assigned.lacks("start_date")
    if is_first and taken["dates", 0].holds(Kind.DATE):
        taken["start_date", 0] = taken.pop(("dates", 0))
    propose(assigned, "start_time", "end_time", "duration", "times", "days", *DATE_FIELDS, "weeks")
    if weeks := taken.get(("weeks", 0)):
        may_be_a_count = not (assigned.is_named("weeks") or weeks.profile.share(Kind.WEEKS))
        if assigned.has_own_dates or (may_be_a_count and assigned.has(*DATE_FIELDS)):
            taken.pop(("weeks", 0)).why_unused = "the rows have dates of their own"
        elif may_be_a_count and "weeks" in header_words(weeks.header):
            doubt = "a column may say in which week a class meets, or for how many"
            assigned.ask("weeks", [weeks], doubt, without="for how many")


def _settle_further_slots(assigned: Assignment) -> None:
    taken = assigned.taken
    slots = {slot for _, slot in taken if slot}
    lone_dates = slots - {slot for field, slot in taken if "date" not in field}
    for role in [each for each in taken if each[1] in lone_dates]:  # such as an `Exam Date`
        if role[1] >= FURTHER_SLOTS or len(slots) == 1:
            taken.pop(role).why_unused = "it has no time or room to go with it"
    further = {slot for _, slot in taken if slot >= FURTHER_SLOTS}
    if (
        len(further) == 1
        and not assigned.free(Kind.PATTERN, Kind.DAYS)
        and not any(slot < FURTHER_SLOTS and field in _WHEN for field, slot in taken)
    ):
        for field, slot in [p for p in taken if p[1] in further and (p[0], 0) not in taken]:
            taken[field, 0] = taken.pop((field, slot))  # as in a file of exams alone


def _lists_rooms(assigned: Assignment) -> bool:
    if assigned.has_times or assigned.has(*_OF_A_CLASS) or not assigned.lacks("start_time"):
        return False
    places = [column.raw for column in assigned.of("building", "room")]
    return (
        not assigned.has("room")
        or pd.concat(places, axis=1).duplicated().mean() <= _MAX_REPEATED_ROOMS
    )


def _choose_where(assigned: Assignment) -> None:
    taken = assigned.taken
    if assigned.is_room_list:
        _read_as_of_rooms(assigned)
    if assigned.lacks("room") and not any(column.says(Hint.ROOM) for column in assigned.free()):
        building, patterns = taken.get(("building", 0)), assigned.free(Kind.PATTERN)
        if building and building.holds(Kind.CODE) and not assigned.free(Kind.CODE, Kind.NUMBER):
            taken["room", 0] = taken.pop(("building", 0))
        elif patterns and not (assigned.has("times") or assigned.patterns_give("room")):
            taken["times", 0] = patterns[0]
            if not assigned.patterns_give("room"):
                del taken["times", 0]
    propose(assigned, "room", "building", "room_capacity", "area_ft2", "area_m2")
    campus, places = taken.get(("campus", 0)), [c.raw for c in assigned.of("building", "room")]
    if campus and places and campus.holds(Kind.MAYBE_NAME):  # a true campus stays with its rooms
        campuses = campus.raw.groupby(places, observed=True).nunique()
        if campuses.mean() > _MAX_CAMPUSES_A_ROOM:
            taken.pop(("campus", 0)).why_unused = MAY_BE_NAMES


def _read_as_of_rooms(assigned: Assignment) -> None:
    taken = assigned.taken
    for field, meant in _IN_A_ROOM_LIST.items():
        has_seats = meant == "capacity" and not assigned.lacks("room_capacity")
        if (field, 0) in taken and assigned.lacks(meant) and not has_seats:
            taken[meant, 0] = taken.pop((field, 0))
    if (kinds := taken.get(("component", 0))) and assigned.lacks("space_type"):  # `Type`
        are_rooms = (space_type_of(cell) or is_laboratory(cell) for cell in kinds.profile.cells)
        if any(are_rooms):
            taken["space_type", 0] = taken.pop(("component", 0))


def _choose_enrollment(assigned: Assignment) -> Content:
    """Choose the enrolment, and so what the sheet holds. Cells alone cannot tell it from a cap."""
    propose(assigned, "enrollment")
    if assigned.lacks("enrollment") and ("enrollment", 0) not in assigned.empty:
        sizes = list(filter(_may_be_sizes, assigned.free()))
        sizes.sort(key=lambda column: not column.says(Hint.PEOPLE))
        if assigned.has_own_dates and (assigned.has("expected") or not sizes):
            return Content.BOOKINGS
        if assigned.has("expected") and not any(column.says(Hint.PEOPLE) for column in sizes):
            assigned.taken["enrollment", 0] = assigned.taken.pop(("expected", 0))
        else:
            likely = [*assigned.of("headcount", "expected"), *sizes]
            doubt = "no filled column reads as `enrollment`"
            assigned.ask("enrollment", likely, doubt, without="if the file has no class sizes")
    if assigned.has("enrollment"):
        is_counted = assigned.has("headcount") and assigned.has("dates", "start_date")
        return Content.COUNTED if is_counted else Content.SECTIONS
    is_dated = assigned.has_own_dates and ("enrollment", 0) not in assigned.questions
    return Content.BOOKINGS if is_dated else Content.SECTIONS


def _may_be_sizes(column: Column) -> bool:
    if column.says(Hint.NOT_ENROLLED, Hint.ROOM) or column.holds(Kind.FLAG):
        return False
    people = column.values(read_people).dropna() if column.holds(Kind.COUNT) else pd.Series()
    is_row_number = len(people) > 2 and (people.diff().dropna() == 1).all()
    return column.holds(Kind.OUT_OF) or (people.median() <= _MAX_USUAL_CLASS and not is_row_number)


def _settle_capacity(assigned: Assignment) -> None:
    """Decide whether `Seats` or `Capacity` is the room's seats or the section's cap.

    A room's seats are the same on all its rows, and differ between rooms.
    """
    if not (column := assigned.taken.pop(("capacity", 0), None)):
        return
    is_the_rooms = not assigned.has("enrollment") or assigned.has("enrollment_cap")
    if places := [each.cells for each in assigned.of("building", "room")]:
        seats = column.cells[column.cells != ""]
        rooms = seats.groupby(places, observed=True).agg(["size", "nunique"])
        steady = rooms["nunique"][rooms["size"] > 1] == 1
        if is_the_rooms:
            is_the_rooms = len(steady) < 3 or steady.mean() > 0.5
        else:
            is_the_rooms = steady.mean() >= 0.9 and column.cells.nunique() > 1
    if is_the_rooms and assigned.lacks("room_capacity") and not assigned.patterns_give("room", 0):
        assigned.taken["room_capacity", 0] = column
    elif assigned.lacks("enrollment_cap"):
        assigned.taken["enrollment_cap", 0] = column
