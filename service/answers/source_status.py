"""Each source's status, as /v1/model, the metrics and the console show it."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.freshness import freshness
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable


class SourceStatus(TypedDict):
    """One origin of bookings."""

    name: Annotated[str, Field(description="As `roomcast sources` lists it.")]
    kind: Annotated[
        Literal["term", "file", "feed"],
        Field(description="A term of the registrar's sections, a bookings file, or a feed."),
    ]
    exported: Annotated[dt.date, Field(description="The date of its last export or fetch.")]
    age_seconds: Annotated[int, Field(description="Since that export or fetch.")]
    fresh_seconds: Annotated[
        int, Field(description="Until it is stale, when all that it covers is on `fallback`.")
    ]
    stale: Annotated[bool, Field(description="True once `fresh_seconds` has run out.")]
    current: Annotated[
        bool, Field(description="False once all its days are past, when its age no longer matters.")
    ]
    buildings: Annotated[list[str], Field(description="The buildings that it covers.")]
    bookings: Annotated[int, Field(description="The classes and other bookings that it holds.")]
    held: Annotated[
        int,
        Field(
            description="Those that vanished, and keep their air until `roomcast sources accept`."
        ),
    ]
    over_budget: Annotated[
        bool, Field(description="True while it has lost so much that an operator must look.")
    ]


def source_statuses(timetable: Timetable, now: int) -> list[SourceStatus]:
    return [_status(source, timetable, now) for source in timetable.sources.values()]


def _status(source: Source, timetable: Timetable, now: int) -> SourceStatus:
    state = freshness(source, timetable, now)
    return SourceStatus(
        name=source.label,
        kind=source.kind,
        exported=source.exported,
        age_seconds=state.age_seconds,
        fresh_seconds=state.fresh_seconds,
        stale=state.is_stale,
        current=not state.is_past,
        buildings=sorted(Coverage(timetable).buildings(source)),
        bookings=len(source.classes) + len(source.bookings),
        held=len(source.held),
        over_budget=timetable.needs_an_operator(source),
    )
