"""The rooms of a campus."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

MAX_NUMBER = 400_000
"""Ten times this fits in a BACnet instance number."""


@dataclass(frozen=True, slots=True)
class Room:
    """Every default means "not known"."""

    room_id: str
    building: str
    room: str
    room_capacity: int
    seats_estimated: bool = False
    campus: str = ""
    zone: str = ""
    space_type: str = ""
    area_ft2: float = 0.0
    hosts_labs: bool = False
    design_outdoor_air_cfm: float = 0.0
    fixed_headcount: int | None = None
    """The people in a room that needs no timetable, such as an office."""
    weekly_hours: float = 0.0
    avg_enrollment: float = 0.0

    @property
    def max_people(self) -> int:
        """A count above this is a sensor's fault. Generous, since to refuse one loses air."""
        return 10 * self.room_capacity + 100


def numbered(room_ids: Iterable[str], earlier: Mapping[str, int]) -> dict[str, int]:
    """A number, once given, is never changed or given again.

    It comes from the id's hash, so that even a rebuilt store gives nearly every room its old one.
    """
    numbers, taken = dict(earlier), set(earlier.values())
    for room_id in sorted(set(room_ids) - set(earlier)):
        number = 1 + zlib.crc32(room_id.encode()) % MAX_NUMBER
        while number in taken:
            number = 1 + number % MAX_NUMBER
        numbers[room_id] = number
        taken.add(number)
    return numbers
