"""The answer for a building or a zone: the sum over its rooms."""

import datetime as dt
from collections.abc import Sequence
from operator import itemgetter
from typing import Annotated, cast

from pydantic import Field

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from service.answers import Air, AnswerAtAMoment, RoomForecast, room_forecast


class Total(AnswerAtAMoment):
    """The sum over some rooms, valid only if each is. `basis` is that of the fullest room."""

    name: Annotated[str, Field(description="The building's or the zone's name.")]
    rooms: Annotated[list[RoomForecast], Field(description="Each room's own answer.")]


def total(name: str, rooms: Sequence[Room], at: int, snapshot: Snapshot) -> Total:
    each = [room_forecast(room, at, snapshot) for room in rooms]
    leading = max(each, key=lambda room: (not room["valid"], room["upper_headcount"]))
    summed = ("predicted_headcount", *Air.__annotations__)
    columns = zip(*map(itemgetter(*summed), each), strict=True)
    whole = {
        **leading,
        **{key: round(sum(column), 1) for key, column in zip(summed, columns, strict=True)},
        "warnings": sorted({code for room in each for code in room["warnings"]}),
        "occupied": any(room["occupied"] for room in each),
        "valid_until": min({room["valid_until"] for room in each}, key=dt.datetime.fromisoformat),
        "minutes_to_next_class": min(room["minutes_to_next_class"] for room in each),
        "name": name,
        "rooms": each,
    }
    del whole["room_id"]
    return cast(Total, whole)
