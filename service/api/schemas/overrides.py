"""Bookings and closures that operators enter."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict


class StoredOverride(TypedDict):
    """An override as it is stored. It can be sent back as it is."""

    id: Annotated[str, Field(description="The name that it was given.")]
    room_id: Annotated[str, Field(description="Its room. Empty if it names a building.")]
    building: Annotated[
        str, Field(description="The closed building, or `*` for all. Empty if it names a room.")
    ]
    start: Annotated[str, Field(description="When it starts, with the campus's offset.")]
    end: Annotated[str, Field(description="When it ends.")]
    headcount: Annotated[int, Field(description="The people who are booked; 0 for a closure.")]
    closed: Annotated[bool, Field(description="True for a closure.")]


class Overrides(TypedDict):
    """The stored overrides."""

    overrides: Annotated[list[StoredOverride], Field(description="In order of start.")]
