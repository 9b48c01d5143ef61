"""The BACnet objects of each room. Controllers are bound to these numbers: never change them."""

from typing import NamedTuple

ANALOG, BINARY = "analog-value", "binary-value"
_UNITS = {"cfm": "cubic-feet-per-minute", "ls": "liters-per-second"}


class Point(NamedTuple):
    name: str
    object_type: str
    instance: int
    units: str
    room_id: str
    key: str


HEARTBEAT = Point("heartbeat", ANALOG, 0, "no-units", "", "heartbeat")


def room_points(room_id: str, room_number: int, unit: str) -> list[Point]:
    """Airflow in the other unit has other numbers, so L/s can never be read as cfm."""
    first_air = 4 if unit == "cfm" else 7
    air = (f"outdoor_air_people_{unit}", f"outdoor_air_area_{unit}", f"outdoor_air_{unit}")
    kinds = [
        (0, "design_headcount", ANALOG, "no-units"),
        (1, "occupied", BINARY, ""),
        (2, "valid", BINARY, ""),
        (3, "minutes_to_next_class", ANALOG, "minutes"),
        *((digit, key, ANALOG, _UNITS[unit]) for digit, key in enumerate(air, first_air)),
    ]
    return [
        Point(f"{room_id}.{key}", object_type, 10 * room_number + digit, units, room_id, key)
        for digit, key, object_type, units in kinds
    ]
