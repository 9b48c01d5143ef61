"""What sensors report. Moments are seconds since 1970."""

from typing import NamedTuple

COUNT_FRESH_SECONDS = 15 * 60


class Count(NamedTuple):
    room_id: str
    at: int
    headcount: int
