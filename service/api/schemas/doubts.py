"""The doubts that keep rooms at design airflow."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.forecast.warnings import Cause
from service.api.schemas.parameters import MomentQuery
from service.requests import fields


class DoubtsQuery(MomentQuery):
    days: int = Field(7, ge=1, le=14, description="How many dates to look at, from that of `at`.")
    room_id: fields.Text | None = Field(None, description="Only this room's.")
    building: fields.Text | None = Field(None, description="Only this building's.")
    zone: fields.Text | None = Field(None, description="Only this zone's.")


class ListedDoubt(TypedDict):
    """A reason to think that rooms may hold people whom the timetable does not show."""

    rooms: Annotated[tuple[str, ...], Field(description="Their ids.")]
    start: Annotated[str, Field(description="When it begins, or `at` if it has begun.")]
    end: Annotated[str, Field(description="When it ends, or the days that were asked for do.")]
    has_times: Annotated[
        bool, Field(description="True if those are a class's or an event's. Fans run for it.")
    ]
    cause: Annotated[Cause, Field(description="What kind of thing is wrong.")]
    warning: Annotated[str, Field(description="The code that answers carry for it.")]
    source: Annotated[str, Field(description="The source that it concerns. It may be empty.")]
    evidence: Annotated[str, Field(description="What was seen.")]
    cure: Annotated[str, Field(description="What to do.")]


class Doubts(TypedDict):
    """The doubts of some rooms and days."""

    doubts: Annotated[list[ListedDoubt], Field(description="In order of start.")]
