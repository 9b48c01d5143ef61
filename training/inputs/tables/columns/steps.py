"""The steps in which a sheet's columns are chosen, and what the sheet then turns out to hold."""

from enum import StrEnum

import pandas as pd

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.columns.assignment import Assignment
from training.inputs.tables.columns.by_header import choose_by_header
from training.inputs.tables.columns.days_and_dates import (
    DATE_FIELDS,
    doubt_first_dates,
    has_own_dates,
)
from training.inputs.tables.columns.double_bookings import doubt_double_bookings
from training.inputs.tables.columns.enrollment_and_labels import choose_enrollment, choose_labels
from training.inputs.tables.columns.places import choose_room, choose_room_facts, settle_capacity
from training.inputs.tables.columns.profile import Kind
from training.inputs.tables.columns.schedule import ask_for_the_rest, choose_schedule
from training.inputs.tables.columns.times import has_times, patterns_give
from training.inputs.tables.columns.unused_columns import doubt_unused_columns
from training.inputs.tables.columns.weekday_columns import choose_weekday_columns

_OF_A_CLASS = ("days", "dates", "subject", "course_number", "section", "enrollment", *DAYS)
_MAX_REPEATED_ROOMS = 0.3  # a list has each room once
_MEASURES = ("headcount", "co2_ppm", "motion")


class Content(StrEnum):
    SECTIONS = "sections"
    BOOKINGS = "bookings"
    ROOMS = "rooms"
    COUNTED = "counted meetings"
    READINGS = "readings"


def choose_columns(assigned: Assignment, given_as: Content, time_zone: str) -> Content:
    """Choose on headers, and then on cells. A file given as sections may hold anything."""
    choose_by_header(assigned)
    if given_as == Content.SECTIONS and assigned.has("timestamp") and assigned.has(*_MEASURES):
        return Content.READINGS
    if given_as != Content.ROOMS:
        assigned.taken.pop(("timestamp", 0), None)
        choose_weekday_columns(assigned)
        choose_schedule(assigned)
    is_a_class = (
        has_times(assigned) or assigned.has(*_OF_A_CLASS) or assigned.is_settled("start_time")
    )
    rooms = [column.raw for column in assigned.of("building", "room")]
    if (
        not is_a_class
        and assigned.has("room")
        and pd.concat(rooms, axis=1).duplicated().mean() > _MAX_REPEATED_ROOMS
    ):
        is_a_class = True
    is_list = given_as == Content.ROOMS or (given_as == Content.SECTIONS and not is_a_class)
    choose_room(assigned, is_list)
    choose_room_facts(assigned, is_list)
    content = Content.ROOMS if is_list else _choose_for_meetings(assigned, given_as)
    settle_capacity(assigned)
    if content == Content.SECTIONS:
        doubt_double_bookings(assigned)
    if content != Content.ROOMS:
        doubt_unused_columns(assigned, time_zone)
    return content


def _choose_for_meetings(assigned: Assignment, given_as: Content) -> Content:
    choose_labels(assigned)
    content = given_as
    if given_as == Content.SECTIONS:
        choose_enrollment(assigned)
        if not assigned.has("enrollment"):
            is_dated = has_own_dates(assigned) and ("enrollment", 0) not in assigned.questions
            content = Content.BOOKINGS if is_dated else content
        elif assigned.has("headcount") and assigned.has("dates", "start_date"):
            content = Content.COUNTED
    if content == Content.SECTIONS:
        doubt_first_dates(assigned)
    ask_for_the_rest(assigned, content == Content.BOOKINGS)
    is_dated = assigned.is_settled(*DATE_FIELDS, "weeks") or patterns_give(assigned, "dates")
    if content == Content.BOOKINGS and not (is_dated or has_own_dates(assigned)):
        doubt = "bookings need dates, and no column reads as `start_date`"
        assigned.ask("start_date", assigned.free(Kind.DATE, Kind.MOMENT), doubt, without="")
    return content


def is_plain(assigned: Assignment, content: Content) -> bool:
    """Whether a sheet has enough of what its content needs not to be a sheet of notes."""
    if content == Content.ROOMS:
        return assigned.has("room") and not assigned.questions
    has_a_place = assigned.has("room", "room_capacity")
    return content == Content.READINGS or has_times(assigned) or has_a_place
