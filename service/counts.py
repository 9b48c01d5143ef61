"""Takes in a batch of measured counts, over any interface."""

import time
from typing import Annotated

from pydantic import Field, with_config
from typing_extensions import TypedDict

from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.readings import Count
from service import fields
from service.metrics import count_shortfalls
from service.problems import MAX_ERRORS, FieldError, unknown, wrong_fields
from service.state.live import LiveState
from service.wire import BATCH_BYTES, EXAMPLE_ROOM, MAX_BATCH, Body

CLOCK_SKEW_SECONDS = 60


@with_config(fields.STRICT)
class Reading(TypedDict):
    room_id: fields.Text
    at: fields.DateAndTime
    headcount: fields.People


@with_config(fields.STRICT)
class Readings(TypedDict):
    counts: Annotated[list[Reading], Field(max_length=MAX_BATCH)]


_EXAMPLE = {"counts": [{"room_id": EXAMPLE_ROOM, "at": "2025-09-08T10:30", "headcount": 24}]}
READINGS = Body(Readings, _EXAMPLE, BATCH_BYTES)


def accept_counts(content: bytes, live: LiveState, keep_days: int) -> int:
    """Store a JSON batch durably, all or none, and say how many counts it held. It blocks."""
    snapshot = live.snapshot
    counts = _checked(READINGS.parse(content)["counts"], snapshot)
    live.database.add_counts(counts, keep_days)
    live.follow_database()
    count_shortfalls(counts, snapshot)
    return len(counts)


def _checked(readings: list[Reading], snapshot: Snapshot) -> list[Count]:
    planner, latest = snapshot.planner, time.time() + CLOCK_SKEW_SECONDS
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
