"""The rooms of a campus."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from occupancy.names import match_key, slug

MAX_NUMBER = 400_000
"""Ten times this fits in a BACnet instance number."""
MIN_FT2_A_SEAT = 3
"""A smaller area is a mistake, such as a lost thousands separator."""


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
    listed: bool = False
    """Whether a room list gave it. Other files then only fill in what the list left out."""
    most_people: int = 0
    """The most that were ever listed or counted in it, while its seats are estimated."""
    minimum_outdoor_air_cfm: float = 0.0
    bms_point: str = ""
    """The integrator's name for what its answer is bound to."""

    @property
    def id_prefix(self) -> str:
        """The campus in front of its id, if it needs one."""
        own = slug(self.building, self.room)
        return self.room_id.removesuffix(own) if self.room_id.endswith(own) else ""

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


def with_group_numbers(rooms: Iterable[Room], numbers: Mapping[str, int]) -> dict[str, int]:
    """Adds a number for each new zone and building, under an id like `zone:AHU-1`."""
    known = {match_key(each) for each in numbers if ":" in each}
    names = {(kind, slug(getattr(room, kind))) for room in rooms for kind in ("zone", "building")}
    ids = {match_key(f"{kind}:{name}"): f"{kind}:{name}" for kind, name in sorted(names) if name}
    return numbered((each for key, each in ids.items() if key not in known), numbers)
