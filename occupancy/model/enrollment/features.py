"""What each rung knows of a meeting, and how the rung's history turns that into features.

A *rung* is the model for one kind of request: those that know the cap, the course, the kind of
class, or only the room. A meeting's *fill* is its enrolment over its cap, or else over its seats.
Stored forests depend on the order of the keys, numbers and features here. A new key goes last,
where a stored rung that lacks it passes it over.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from math import log
from typing import Literal, NamedTuple

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.campus.vocabulary import season_of
from occupancy.meeting import NO_TIME, PLACEHOLDERS, Basis, Meeting
from occupancy.names import match_key

# The columns of a history, which has a row for each key. Row 0 serves keys that were never seen.
MEAN_PEOPLE, MAX_PEOPLE, MEAN_FILL, MAX_FILL, WEIGHT, POOLED_FILL, OVER_SHARE, EFFECT = range(8)
NESTED_KEYS = 3
"""So many keys come first, each narrower than the last. An unseen one falls back on a wider."""

_LEVELS = {"undergraduate": 1, "graduate": 2}
_USUAL_FILL = 0.8
_PART_OF_DAY_MINUTES = 180

Scaling = Literal["as_listed", "within_seats", "beyond_seats"]
"""What a forest's answer is a share of: see `scales`."""


class Description(NamedTuple):
    """A meeting as one rung sees it."""

    keys: tuple[str, ...]
    """Each names a group of similar meetings. An empty one is not known."""
    numbers: tuple[float, ...]
    """The first is the cap, or else the seats. A course's second is the seats."""


def _describe_room(meeting: Meeting) -> Description:
    seats, campus = meeting.room_capacity, match_key(meeting.campus)
    keys = (f"{seats}", campus and f"{campus}|{seats}", match_key(meeting.room_id), campus)
    return Description(keys, (seats, meeting.weekly_hours))


def _describe_class(meeting: Meeting) -> Description:
    seats, start, building = meeting.room_capacity, meeting.start_time, match_key(meeting.building)
    group = match_key(meeting.acad_group or meeting.subject)
    kind = group and f"{group}|{meeting.level}"
    place = building and f"{building}|{seats}"
    keys = (
        place,
        place and kind and f"{place}|{kind}",
        place and kind and f"{place}|{kind}|{start}",
        group,
        building,
        kind,
        f"{seats}",
        kind and f"{kind}|{_size_band(seats)}",
        "" if start == NO_TIME else f"{start}",
        place and f"{place}|{start // _PART_OF_DAY_MINUTES}",
    )
    return Description(keys, (seats, start, _LEVELS.get(meeting.level, 0)))


def _describe_course(meeting: Meeting) -> Description:
    seats, cap, start = meeting.room_capacity, meeting.enrollment_cap, meeting.start_time
    subject, number = match_key(meeting.subject), match_key(meeting.course_number)
    component, season = meeting.component, season_of(meeting.term)
    course = number and f"{subject}|{number}"
    keys = (
        course,
        course and f"{course}|{component}|{cap or seats}",
        course and f"{course}|{component}|{meeting.days}|{start}",
        match_key(meeting.acad_group) or subject,
        match_key(meeting.building),
        subject,
        match_key(meeting.room_id),
        subject and f"{subject}|{number[:1]}|{component}",
        subject and f"{subject}|{cap or seats}",
        course and season and f"{course}|{season}",
        season,
        component,
    )
    numbers = (
        cap or seats,
        seats,
        cap / seats,
        seats - cap,
        start,
        _length(meeting),
        _LEVELS.get(meeting.level, 0),
        _digits(number),
        len(meeting.days),
    )
    return Description(keys, numbers)


def _describe_uncapped(meeting: Meeting) -> Description:
    return _describe_course(meeting._replace(enrollment_cap=0))


def _size_band(seats: int) -> int:
    """Each band has about two thirds more seats than the one before."""
    return round(2 * log(seats))


def _length(meeting: Meeting) -> int:
    """The length in minutes, negative past midnight, as stored forests learned it."""
    return meeting.end_time - meeting.start_time if meeting.minutes else -1


@lru_cache(maxsize=1 << 14)
def _digits(course_number: str) -> int:
    digits = re.search(r"\d{1,9}", course_number)
    return int(digits[0]) if digits else -1


def _has_cap(meeting: Meeting) -> bool:
    return meeting.enrollment_cap > 0 and meeting.enrollment_cap not in PLACEHOLDERS


def _has_course(meeting: Meeting) -> bool:
    return bool(meeting.course_number)


def _has_class_profile(meeting: Meeting) -> bool:
    named = meeting.acad_group or meeting.subject or meeting.level or meeting.building
    return bool(named) or meeting.start_time != NO_TIME


class RungKind(NamedTuple):
    basis: Basis
    applies: Callable[[Meeting], bool]
    describe: Callable[[Meeting], Description]
    unseen_warnings: dict[int, str]
    """By a key's position, the warning for a value that is given and was never seen."""


COURSE_UNSEEN = "course_unseen"
_CLASS_WARNINGS = {3: "acad_group_unseen", 4: "building_unseen"}
_COURSE_WARNINGS = _CLASS_WARNINGS | {0: COURSE_UNSEEN}

RUNG_KINDS = {
    "cap": RungKind("course_history", _has_cap, _describe_course, _COURSE_WARNINGS),
    "course": RungKind("course_history", _has_course, _describe_uncapped, _COURSE_WARNINGS),
    "class": RungKind("class_profile", _has_class_profile, _describe_class, _CLASS_WARNINGS),
    "room": RungKind("room_profile", lambda _: True, _describe_room, {3: "campus_unseen"}),
}
"""Best first."""


def features(rows: Ints, numbers: Floats, history: Floats) -> Floats:
    """A row for each meeting: its numbers, and then what the history holds for its keys.

    `rows` point into the history. Narrower keys lie later in it, so a running maximum puts a wider
    key in the place of an unseen one.
    """
    nested = history.take(np.maximum.accumulate(rows[:, :NESTED_KEYS], axis=1), axis=0)
    nested[:, :, :MEAN_FILL] /= numbers[:, :1, None]
    every_key, meetings = history.take(rows, axis=0), len(rows)
    return np.concatenate(
        (
            numbers,
            nested[:, :, :POOLED_FILL].reshape(meetings, -1),
            every_key[:, NESTED_KEYS:, POOLED_FILL:EFFECT].reshape(meetings, -1),
            np.add.reduce(every_key[:, :, EFFECT:], axis=1),
        ),
        axis=1,
    )


def scales(table: Floats, numbers: int, scaling: Scaling) -> Floats:
    """For each row of `features`, the people that the forest's answer is a share of.

    - `as_listed`: the cap, or else the seats.
    - `within_seats`: the cap, but no more than the seats. On some campuses the room is the limit,
      and caps that are summed over cross-listed sections far exceed it.
    - `beyond_seats`: the seats, or more where such rooms have usually held more than they list.
    """
    listed = table[:, 0]
    if scaling == "within_seats":
        return np.asarray(np.minimum(listed, table[:, 1]))
    if scaling == "beyond_seats":
        return np.asarray(listed * np.maximum(table[:, numbers + MEAN_PEOPLE] / _USUAL_FILL, 1))
    return listed
