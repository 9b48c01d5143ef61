"""Examples for /docs. Routes write placeholders, which are filled in from the loaded campus."""

from fastapi.openapi.models import Example

from occupancy.campus.moments import SECONDS_A_DAY, on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from service.answers.rooms import room_forecast

ROOM, BUILDING, ZONE = "<room>", "<building>", "<zone>"
CROWD = "<crowd>"
"""A headcount above the example room's answer now."""
NOW, SOON, HOUR_AGO = "<now>", "<soon>", "<an hour ago>"
TODAY, WEEK_AGO = "<today>", "<a week ago>"

_SOON_SECONDS = 15 * 60
_MAX_CANDIDATES = 200


def example(value: object, summary: str = "On this campus") -> dict[str, Example]:
    """The `openapi_examples` of a parameter or a body. /docs fills its boxes only from these."""
    return {"example": Example(summary=summary, value=value)}


def placeholder_values(snapshot: Snapshot, now: int) -> dict[str, object]:
    zone = snapshot.planner.campus.zone

    def minute(moment: int) -> str:
        return on_the_clock(moment, zone).isoformat(timespec="minutes")

    values: dict[str, object] = {
        NOW: minute(now),
        SOON: minute(now + _SOON_SECONDS),
        HOUR_AGO: minute(now - 3600),
        TODAY: minute(now)[:10],
        WEEK_AGO: minute(now - 7 * SECONDS_A_DAY)[:10],
    }
    room = _example_room(snapshot, now)
    if room is None:
        return values | {ROOM: "SCI-101", BUILDING: "SCI", ZONE: "AHU-1", CROWD: 80}
    expected = room_forecast(room, now, snapshot)["upper_headcount"]
    return values | {
        ROOM: room.room_id,
        BUILDING: room.building,
        ZONE: room.zone or "AHU-1",
        CROWD: min(max(expected, room.room_capacity) + 5, room.max_people),
    }


def _example_room(snapshot: Snapshot, now: int) -> Room | None:
    """Pick a room for the examples: if possible in a zone, valid, and with a class soon."""

    def drawbacks(room: Room) -> tuple[bool, bool, int]:
        answer = room_forecast(room, now, snapshot)
        return not room.zone, not answer["valid"], answer["minutes_to_next_class"]

    rooms = sorted(snapshot.planner.timetable.rooms.values(), key=lambda room: not room.zone)
    return min(rooms[:_MAX_CANDIDATES], key=drawbacks, default=None)
