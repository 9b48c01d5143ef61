"""Takes in a batch of measured counts, over any interface."""

import time

from pydantic import TypeAdapter

from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.readings import Count
from service import fields
from service.api.schemas.readings import Reading, Readings
from service.bodies import decode_json, validated
from service.metrics import count_shortfalls
from service.problems import MAX_ERRORS, FieldError, unknown, wrong_fields
from service.state.live import LiveState

CLOCK_SKEW_SECONDS = 60


_READINGS = TypeAdapter(Readings)


def accept_counts(content: bytes, live: LiveState, keep_days: int) -> int:
    """Store a JSON batch durably, all or none, and say how many counts it held. It blocks."""
    readings = validated(_READINGS, decode_json(content))["counts"]
    return accept_readings(readings, live, keep_days, int(time.time()))


def accept_readings(readings: list[Reading], live: LiveState, keep_days: int, now: int) -> int:
    snapshot = live.snapshot
    counts = _checked(readings, snapshot, now)
    live.database.add_counts(counts, keep_days)
    live.follow_database()
    count_shortfalls(counts, snapshot, now)
    return len(counts)


def _checked(readings: list[Reading], snapshot: Snapshot, now: int) -> list[Count]:
    planner, latest = snapshot.planner, now + CLOCK_SKEW_SECONDS
    counts, errors = [], []

    def refuse(index: int, field: str, message: str) -> None:
        errors.append(FieldError(field=f"counts[{index}].{field}", message=message))
        if len(errors) == MAX_ERRORS:
            raise wrong_fields(errors)

    for index, reading in enumerate(readings):
        room = planner.directory.room(reading["room_id"])
        try:
            at = fields.moment(reading["at"], planner.campus.zone)
        except ValueError as error:
            refuse(index, "at", str(error))
            continue
        if room is None:
            refuse(index, "room_id", unknown("room", reading["room_id"], planner.timetable.rooms))
        elif at > latest:
            refuse(index, "at", "It is in the future. Check the sensor's clock and time zone.")
        elif reading["headcount"] > room.max_people:
            refuse(
                index, "headcount", f"The room has {room.room_capacity} seats. Check the sensor."
            )
        else:
            counts.append(Count(room.room_id, at, reading["headcount"]))
    if errors:
        raise wrong_fields(errors)
    return counts
