"""The steps in which a sheet's columns are chosen, and what the sheet then turns out to hold."""

from enum import StrEnum

import pandas as pd

from occupancy.campus.weekdays import DAYS
from training.tables.columns.by_header import choose_by_header
from training.tables.columns.calendar import DATE_FIELDS, doubt_first_dates, has_own_dates
from training.tables.columns.choice import Choice
from training.tables.columns.classes import choose_enrollment, choose_labels
from training.tables.columns.double_bookings import doubt_double_bookings
from training.tables.columns.leftovers import doubt_leftovers
from training.tables.columns.places import choose_room, choose_room_facts, settle_capacity
from training.tables.columns.profile import Kind
from training.tables.columns.schedule import ask_for_the_rest, choose_schedule
from training.tables.columns.times import has_times, patterns_give
from training.tables.columns.weekday_columns import choose_weekday_columns

_OF_A_CLASS = ("days", "dates", "subject", "course_number", "section", "enrollment", *DAYS)
_MAX_REPEATED_ROOMS = 0.3  # a list has each room once
_MEASURES = ("headcount", "co2_ppm", "motion")


class Content(StrEnum):
    SECTIONS = "sections"
    BOOKINGS = "bookings"
    ROOMS = "rooms"
    COUNTED = "counted meetings"
    READINGS = "readings"


def choose_columns(choice: Choice, given_as: Content, time_zone: str) -> Content:
    """Choose on headers, and then on cells. A file given as sections may hold anything."""
    choose_by_header(choice)
    if given_as == Content.SECTIONS and choice.has("timestamp") and choice.has(*_MEASURES):
        return Content.READINGS
    if given_as != Content.ROOMS:
        choice.taken.pop(("timestamp", 0), None)
        choose_weekday_columns(choice)
        choose_schedule(choice)
    is_a_class = has_times(choice) or choice.has(*_OF_A_CLASS) or choice.is_settled("start_time")
    rooms = [column.raw for column in choice.of("building", "room")]
    if (
        not is_a_class
        and choice.has("room")
        and pd.concat(rooms, axis=1).duplicated().mean() > _MAX_REPEATED_ROOMS
    ):
        is_a_class = True
    is_list = given_as == Content.ROOMS or (given_as == Content.SECTIONS and not is_a_class)
    choose_room(choice, is_list)
    choose_room_facts(choice, is_list)
    content = Content.ROOMS if is_list else _choose_for_meetings(choice, given_as)
    settle_capacity(choice)
    if content == Content.SECTIONS:
        doubt_double_bookings(choice)
    if content != Content.ROOMS:
        doubt_leftovers(choice, time_zone)
    return content


def _choose_for_meetings(choice: Choice, given_as: Content) -> Content:
    choose_labels(choice)
    content = given_as
    if given_as == Content.SECTIONS:
        choose_enrollment(choice)
        if not choice.has("enrollment"):
            is_dated = has_own_dates(choice) and ("enrollment", 0) not in choice.questions
            content = Content.BOOKINGS if is_dated else content
        elif choice.has("headcount") and choice.has("dates", "start_date"):
            content = Content.COUNTED
    if content == Content.SECTIONS:
        doubt_first_dates(choice)
    ask_for_the_rest(choice, content == Content.BOOKINGS)
    is_dated = choice.is_settled(*DATE_FIELDS, "weeks") or patterns_give(choice, "dates")
    if content == Content.BOOKINGS and not (is_dated or has_own_dates(choice)):
        doubt = "bookings need dates, and no column reads as `start_date`"
        choice.ask("start_date", choice.free(Kind.DATE, Kind.MOMENT), doubt, without="")
    return content


def is_plain(choice: Choice, content: Content) -> bool:
    """Whether a sheet has enough of what its content needs not to be a sheet of notes."""
    if content == Content.ROOMS:
        return choice.has("room") and not choice.questions
    has_a_place = choice.has("room", "room_capacity")
    return content == Content.READINGS or has_times(choice) or has_a_place
