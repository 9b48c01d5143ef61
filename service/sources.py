"""How fresh each source of the timetable is, for /v1/model and the metrics."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import on_the_clock, start_of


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


def source_statuses(timetable: Timetable, now: int) -> list[SourceStatus]:
    coverage, zone = Coverage(timetable), timetable.campus.zone
    today = on_the_clock(now, zone).date()
    return [
        SourceStatus(
            name=source.label,
            kind=source.kind,
            exported=source.exported,
            age_seconds=now - (source.synced or start_of(source.exported, zone)),
            fresh_seconds=max(coverage.stale_from(source) - now, 0),
            stale=now >= coverage.stale_from(source),
            current=_is_current(source, timetable, today),
            buildings=sorted(coverage.buildings(source)),
            bookings=len(source.classes) + len(source.bookings),
            held=len(source.held),
        )
        for source in timetable.sources.values()
    ]


def _is_current(source: Source, timetable: Timetable, today: dt.date) -> bool:
    if source.kind == "feed":
        return True
    if source.kind == "file":
        return source.days is not None and today <= source.days[1]
    if term := timetable.campus.terms.get(source.name):
        return today <= term.end
    return source.name == next(reversed(timetable.terms))
