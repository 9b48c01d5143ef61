"""What is loaded, and whether the service is well."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from occupancy.model.counters import DoubtReason
from service.answers.source_status import SourceStatus


class Alive(TypedDict):
    """The process answers."""

    status: Annotated[Literal["ok"], Field(description="Always `ok`.")]


class Ready(TypedDict):
    """The service can answer."""

    status: Annotated[Literal["ready"], Field(description="Always `ready`.")]
    model_version: Annotated[str, Field(description="The served model, if there is one.")]


class TermStatus(TypedDict):
    """One term of the registrar's sections."""

    term: Annotated[str, Field(description="Its name, like `2025-fall`.")]
    meetings: Annotated[int, Field(description="The weekly meetings that it holds.")]
    exported: Annotated[dt.date, Field(description="The date of its export.")]


class TimetableStatus(TypedDict):
    """The served timetable."""

    version: Annotated[str, Field(description="It rises with each import that changes anything.")]
    created: Annotated[str, Field(description="When it was stored.")]
    timezone: Annotated[str, Field(description="The campus's. Empty if campus.toml sets none.")]
    rooms: Annotated[int, Field(description="How many rooms it knows.")]
    terms: Annotated[list[TermStatus], Field(description="The terms that are loaded, in order.")]
    sources: Annotated[list[SourceStatus], Field(description="Every term, file and feed.")]


class DoubtedCounter(TypedDict):
    """A people counter that may not lower its room's air."""

    room_id: Annotated[str, Field(description="Its room.")]
    reason: Annotated[
        DoubtReason, Field(description="`unproven` is normal in a term's first days.")
    ]
    since: Annotated[dt.date, Field(description="The first day whose counts are not learned from.")]
    evidence: Annotated[str, Field(description="What was seen.")]
    cure: Annotated[str, Field(description="What to check.")]


Facts = dict[str, Any]


@with_config(ConfigDict(extra="allow"))
class ModelStatus(TypedDict, total=False):
    """The served model and timetable. A fit leaves out what it had no data for."""

    model_version: Annotated[str, Field(description="As `roomcast models list` shows it.")]
    quantile: Annotated[float, Field(description="The share that `upper_headcount` covers.")]
    safety_multiplier: Annotated[float, Field(description="The margin: 1.3 adds 30%.")]
    created: Annotated[str, Field(description="When it was fitted.")]
    format_version: Annotated[int, Field(description="The store format that it was written in.")]
    checksums: Annotated[Facts, Field(description="The SHA-256 of each of its files.")]
    libraries: Annotated[Facts, Field(description="The versions that fitted it.")]
    data: Annotated[Facts, Field(description="What it learned from, and what was left out.")]
    size_clusters: Annotated[Facts, Field(description="The groups of room sizes that it found.")]
    regressions: Annotated[Facts, Field(description="How the published regressions fitted.")]
    counts: Annotated[Facts, Field(description="What was learned from counts, or why not.")]
    scores: Annotated[Facts, Field(description="Its accuracy on data that it had not seen.")]
    held_back: Annotated[str, Field(description="Why a gate held it back, if one did.")]
    doubted_counters: Annotated[
        list[DoubtedCounter], Field(description="The counters that it does not trust.")
    ]
    stuck_co2: Annotated[
        list[str], Field(description="The rooms whose CO2 has been over the limit for too long.")
    ]
    timetable: Annotated[TimetableStatus, Field(description="The timetable and its sources.")]
