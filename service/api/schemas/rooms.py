"""Questions about one room, its day, and the list of rooms."""

import datetime as dt
from typing import Annotated, Literal, NotRequired

from pydantic import BaseModel, Field, with_config
from typing_extensions import TypedDict

from occupancy.campus.rooms import Room
from service import fields
from service.answers import ScheduledPeriod
from service.api.schemas.parameters import AT, ROOM_ID


@with_config(fields.STRICT)
class RoomQuestion(TypedDict):
    """A room and a moment."""

    room_id: Annotated[fields.Text, Field(description=ROOM_ID)]
    at: NotRequired[Annotated[fields.DateAndTime | None, Field(description=AT)]]


class Day(BaseModel, extra="forbid"):
    date: fields.Date | None = Field(None, description="Like `2025-09-08`. Today if left out.")
    format: Literal["json", "csv"] | None = Field(
        None, description="`csv` gives a table, and so does the header `Accept: text/csv`."
    )


class Schedule(TypedDict):
    """A room's day."""

    room_id: Annotated[str, Field(description="The room's id.")]
    date: Annotated[dt.date, Field(description="The day, on the campus's clock.")]
    periods: Annotated[
        list[ScheduledPeriod], Field(description="Consecutive, from midnight to midnight.")
    ]


class Rooms(TypedDict):
    """The rooms of the campus."""

    rooms: Annotated[list[Room], Field(description="Every known room.")]
