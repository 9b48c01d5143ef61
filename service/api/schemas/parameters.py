"""The path and query parameters that several routes share."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import BaseModel, Field

from service.api import examples
from service.requests import fields

AT = "A time like `2025-09-08T10:30`: campus time, unless it has an offset. Now if left out."
ROOM_ID = "A room's id or alias, in any case. `GET /v1/rooms` lists the ids."

RoomId = Annotated[
    str,
    Path(
        max_length=fields.MAX_TEXT,
        description=ROOM_ID,
        openapi_examples=examples.example(examples.ROOM),
    ),
]


class When(BaseModel, extra="forbid"):
    """A query that names a moment."""

    at: fields.DateAndTime | None = Field(None, description=AT)


DryRun = Annotated[
    bool | None,
    Query(description="Answer, but change nothing.", openapi_examples=examples.example(True)),
]
"""It has no default of its own, since /docs would send that in place of the example."""
