"""Questions about one room, its day, and the list of rooms."""

import datetime as dt
from typing import Annotated, Literal, NotRequired

from pydantic import BaseModel, Field, with_config
from typing_extensions import TypedDict

from service.answers.rooms import ScheduledPeriod
from service.api.schemas.parameters import AT, ROOM_ID
from service.requests import fields


@with_config(fields.STRICT)
class RoomQuestion(TypedDict):
    """A room and a moment."""

    room_id: Annotated[fields.Text, Field(description=ROOM_ID)]
    at: NotRequired[Annotated[fields.DateAndTime | None, Field(description=AT)]]


class DayQuery(BaseModel, extra="forbid"):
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


class RoomFacts(TypedDict):
    """What is known of a room."""

    room_id: Annotated[str, Field(description="The id to ask for it by.")]
    building: Annotated[str, Field(description="Its building.")]
    room: Annotated[str, Field(description="Its number in the building.")]
    campus: Annotated[str, Field(description="Its campus, where there are several.")]
    zone: Annotated[str, Field(description="Its air handler. Empty if the room list gives none.")]
    room_capacity: Annotated[int, Field(description="Its seats.")]
    seats_estimated: Annotated[bool, Field(description="True if no file gave the seats.")]
    space_type: Annotated[
        str, Field(description="The type that sets its air rates, given or assumed.")
    ]
    area_ft2: Annotated[float, Field(description="Its floor area, given or estimated.")]
    hosts_labs: Annotated[bool, Field(description="True if laboratory classes meet in it.")]
    design_outdoor_air_cfm: Annotated[
        float,
        Field(description="The room list's figure, or else a full room's air with no margin."),
    ]
    minimum_outdoor_air_cfm: Annotated[
        float, Field(description="No answer is under it. 0 if the room list gives none.")
    ]
    bms_point: Annotated[str, Field(description="As the room list gives it, or else empty.")]
    has_fixed_headcount: Annotated[
        bool, Field(description="True for a room that needs no timetable.")
    ]
    fixed_headcount: Annotated[int, Field(description="The people in such a room; otherwise 0.")]
    weekly_hours: Annotated[
        float, Field(description="Its hours of classes in a week; 0 if not known.")
    ]
    avg_enrollment: Annotated[
        float, Field(description="Its classes' average size; 0 if not known.")
    ]
    sources: Annotated[
        list[str], Field(description="The sources that must be fresh for it to be valid today.")
    ]


class Rooms(TypedDict):
    """The rooms of the campus."""

    rooms: Annotated[list[RoomFacts], Field(description="Every known room.")]
