"""Sensors' readings."""

from typing import Annotated

from pydantic import Field, with_config
from typing_extensions import TypedDict

from service import fields
from service.bodies import MAX_BATCH


@with_config(fields.STRICT)
class Reading(TypedDict):
    """What one sensor measured at one moment."""

    room_id: Annotated[fields.Text, Field(description="The room's id or alias.")]
    at: Annotated[fields.DateAndTime, Field(description="Campus time, unless it has an offset.")]
    headcount: Annotated[fields.People, Field(description="The people in the room.")]


@with_config(fields.STRICT)
class Readings(TypedDict):
    """A batch of readings."""

    counts: Annotated[list[Reading], Field(max_length=MAX_BATCH, description="In any order.")]


class Accepted(TypedDict):
    """The batch is stored."""

    accepted: Annotated[int, Field(description="How many readings it held.")]
