"""What operators and sensors add to the timetable. Moments are seconds since 1970."""

from dataclasses import dataclass
from typing import NamedTuple

LONGEST_OVERRIDE_DAYS = 31
COUNT_FRESH_SECONDS = 15 * 60


@dataclass(frozen=True)
class Override:
    """A booking for `headcount` people, or a closure."""

    id: str
    room_id: str
    start: int
    end: int
    headcount: int
    closed: bool


class Count(NamedTuple):
    room_id: str
    at: int
    headcount: int
