"""The path and query parameters that several routes share."""

import datetime as dt
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from pydantic import BaseModel, Field

from occupancy.forecast.snapshot import Snapshot
from service.api import examples
from service.requests import fields
from service.requests.lookup import find_moment
from service.requests.problems import unknown, wrong_field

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


class MomentQuery(BaseModel, extra="forbid"):
    """A query that names a moment."""

    at: fields.DateAndTime | None = Field(None, description=AT)


DryRun = Annotated[
    bool | None,
    Query(description="Answer, but change nothing.", openapi_examples=examples.example(True)),
]
"""The `dry_run` parameter. It has no default, since /docs would send that, not the example."""


def moment_or_now(at: dt.datetime | None, snapshot: Snapshot, now: int) -> int:
    return find_moment("at", at, snapshot) if at else now


def only_parameters(*names: str) -> Any:
    """A dependency that refuses other query parameters, so a misspelt `from` is not ignored."""

    async def check(request: Request) -> None:
        for name in request.query_params:
            if name not in names:
                raise wrong_field(name[:80], unknown("field", name, names))

    return Depends(check)
