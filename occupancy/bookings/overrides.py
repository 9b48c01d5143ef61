"""The bookings and closures that operators enter. Moments are seconds since 1970."""

from dataclasses import dataclass

MAX_OVERRIDE_DAYS = 31
EVERY_BUILDING = "*"


@dataclass(frozen=True)
class Override:
    """A booking for `headcount` people, or a closure."""

    id: str
    room_id: str
    start: int
    end: int
    headcount: int
    closed: bool
    building: str = ""
    """For a closure of a whole building, or of `EVERY_BUILDING`. `room_id` is then empty."""
