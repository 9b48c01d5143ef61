"""The shapes in which the API gives overrides: bookings, closures and calls for full air."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

_ExceptedRooms = TypedDict(
    "_ExceptedRooms",
    {"except": Annotated[list[str], Field(description="The rooms that a closure leaves open.")]},
)


class StoredOverride(_ExceptedRooms):
    """An override as it is stored. It can be sent back as it is."""

    id: Annotated[str, Field(description="The name that it was given.")]
    room_id: Annotated[str, Field(description="Its room. Empty if it names a building or a zone.")]
    building: Annotated[
        str, Field(description="Its building, or `*` for all. Empty if it names none.")
    ]
    zone: Annotated[str, Field(description="Its zone. Empty if it names none.")]
    start: Annotated[str, Field(description="When it starts, with the campus's offset.")]
    end: Annotated[str, Field(description="When it ends.")]
    headcount: Annotated[int, Field(description="The people, if it is a booking; else 0.")]
    closed: Annotated[bool, Field(description="True for a closure.")]
    full_air: Annotated[bool, Field(description="True for a call for full air.")]
    reason: Annotated[str, Field(description="Why it was made. It may be empty.")]


class Overrides(TypedDict):
    """The stored overrides."""

    overrides: Annotated[list[StoredOverride], Field(description="In order of start.")]
