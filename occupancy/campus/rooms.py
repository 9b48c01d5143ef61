"""The rooms of a campus."""

from dataclasses import dataclass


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
    weekly_hours: float = 0.0
    avg_enrollment: float = 0.0

    @property
    def most_people(self) -> int:
        """A count above this is a sensor's fault. Generous, since to refuse one loses air."""
        return 10 * self.room_capacity + 100
