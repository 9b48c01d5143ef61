"""What each rung knows of a meeting, and how its history turns that into features.

A meeting is described by keys, which find what similar meetings drew, and by plain numbers.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.campus.vocabulary import season_of
from occupancy.meeting import NO_TIME, PLACEHOLDERS, Basis, Meeting
from occupancy.names import match_key as key

Description = tuple[tuple[str, ...], tuple[float, ...]]
"""Keys, where an empty one is not known, and numbers, of which the first is the scale."""

# The columns of a history, which has a row for each key. Row 0 serves keys that were never seen.
MEAN_PEOPLE, MAX_PEOPLE, MEAN_FILL, MAX_FILL, WEIGHT, POOLED_FILL, OVER_SHARE, EFFECT = range(8)
NESTED_KEYS = 3
"""So many keys come first, each narrower than the last. An unseen one falls back on a wider."""

_LEVELS = {"undergraduate": 1, "graduate": 2}


@lru_cache(maxsize=1 << 14)
def _number(course_number: str) -> int:
    digits = re.search(r"\d{1,9}", course_number)
    return int(digits[0]) if digits else -1


def _of_room(meeting: Meeting) -> Description:
    seats, campus, room = meeting.room_capacity, key(meeting.campus), key(meeting.room_id)
    keys = (f"{seats}", campus and f"{campus}|{seats}", room, campus)
    return keys, (seats, meeting.weekly_hours)


def _of_class(meeting: Meeting) -> Description:
    seats, start, building = meeting.room_capacity, meeting.start_time, key(meeting.building)
    group = key(meeting.acad_group or meeting.subject)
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
    )
    return keys, (seats, start, _LEVELS.get(meeting.level, 0))


def _of_course(meeting: Meeting) -> Description:
    seats, cap, start = meeting.room_capacity, meeting.enrollment_cap, meeting.start_time
    subject, number, component = key(meeting.subject), key(meeting.course_number), meeting.component
    course = number and f"{subject}|{number}"
    season = season_of(meeting.term)
    keys = (
        course,
        course and f"{course}|{component}|{cap or seats}",
        course and f"{course}|{component}|{meeting.days}|{start}",
        key(meeting.acad_group) or subject,
        key(meeting.building),
        subject,
        key(meeting.room_id),
        subject and f"{subject}|{number[:1]}|{component}",
        subject and f"{subject}|{cap or seats}",
        course and season and f"{course}|{season}",
        season,
        component,
    )
    numbers = (
        *(cap or seats, seats, cap / seats, seats - cap),
        *(start, -1 if NO_TIME in (start, meeting.end_time) else meeting.end_time - start),
        *(_LEVELS.get(meeting.level, 0), _number(number), len(meeting.days)),
    )
    return keys, numbers


class RungKind(NamedTuple):
    basis: Basis
    applies: Callable[[Meeting], object]
    describe: Callable[[Meeting], Description]
    watched: dict[int, str]
    """The warning for a key that is given, and was never seen."""


_CLASS_WARNINGS = {3: "acad_group_unseen", 4: "building_unseen"}
_COURSE_WARNINGS = _CLASS_WARNINGS | {0: "course_unseen"}

RUNG_KINDS = {
    "cap": RungKind(
        "course_history",
        lambda m: m.enrollment_cap and m.enrollment_cap not in PLACEHOLDERS,
        _of_course,
        _COURSE_WARNINGS,
    ),
    "course": RungKind(
        "course_history",
        lambda m: m.course_number,
        lambda m: _of_course(m._replace(enrollment_cap=0) if m.enrollment_cap else m),
        _COURSE_WARNINGS,
    ),
    "class": RungKind(
        "class_profile",
        lambda m: m.acad_group or m.subject or m.level or m.building or m.start_time != NO_TIME,
        _of_class,
        _CLASS_WARNINGS,
    ),
    "room": RungKind("room_profile", lambda _: True, _of_room, {3: "campus_unseen"}),
}
"""Best first."""


def features(rows: Ints, numbers: Floats, history: Floats) -> Floats:
    """`rows` point into the history, whose narrower keys come later."""
    nested = history.take(np.maximum.accumulate(rows[:, :NESTED_KEYS], axis=1), axis=0)
    nested[:, :, :MEAN_FILL] /= numbers[:, :1, None]
    each, n = history.take(rows, axis=0), len(rows)
    return np.concatenate(
        (
            numbers,
            nested[:, :, :POOLED_FILL].reshape(n, -1),
            each[:, NESTED_KEYS:, POOLED_FILL:EFFECT].reshape(n, -1),
            np.add.reduce(each[:, :, EFFECT:], axis=1),
        ),
        axis=1,
    )
