"""The shapes in which the API takes and gives sensors' readings."""

import datetime as dt
from typing import Annotated, Any, NotRequired

from fastapi import Query
from pydantic import (
    Field,
    PlainValidator,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    with_config,
)
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict

from occupancy.sensors.window import day_or_time
from service.requests import fields
from service.requests.bodies import MAX_BATCH

MAX_LISTED = 100_000

DayOrTime = Annotated[dt.date, PlainValidator(day_or_time, json_schema_input_type=str)]

_PEOPLE = Field(description="The people in the room, by a counter.")
_CO2 = Field(description="Carbon dioxide in parts per million, not above outdoors but in all.")
_MOTION = Field(description="Whether a motion sensor sees anyone: true or false, 1 or 0.")
_DEVICES = Field(description="The devices on the room's Wi-Fi.")
_AIRFLOW = Field(description="Measured outdoor air, for the audit. It changes no answer.")
_SENSOR = Field(
    description="The sensor's name, if a room has several: their people and devices are summed. "
    "`hand` is a person's own count."
)


@with_config(fields.STRICT)
class Reading(TypedDict):
    """One or more values, of one room or zone, at one moment."""

    room_id: NotRequired[
        Annotated[fields.Text | None, Field(description="The room's id or alias.")]
    ]
    zone: NotRequired[
        Annotated[fields.Text | None, Field(description="Instead, for airflow: a zone.")]
    ]
    at: Annotated[fields.SensorsTime, Field(description="Campus time, unless it has an offset.")]
    headcount: NotRequired[Annotated[fields.Counted | None, _PEOPLE]]
    co2_ppm: NotRequired[Annotated[float | None, _CO2]]
    motion: NotRequired[Annotated[bool | None, _MOTION]]
    devices: NotRequired[Annotated[fields.Counted | None, _DEVICES]]
    outdoor_air_cfm: NotRequired[Annotated[float | None, _AIRFLOW]]
    outdoor_air_ls: NotRequired[Annotated[float | None, Field(description="The same, in L/s.")]]
    sensor: NotRequired[Annotated[fields.Text | None, _SENSOR]]


class Faulty(dict[str, Any]):
    """What is left of a reading without its wrong fields: nothing, if it cannot be placed."""

    errors: list[ErrorDetails]


def _keep_errors(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Validate one reading. A wrong one becomes `Faulty`, so that its batch keeps the others."""
    try:
        return validate(value)
    except ValidationError as error:
        faulty = Faulty()
        faulty.errors = error.errors(include_url=False, include_context=False, include_input=False)
    wrong = {each["loc"][0] for each in faulty.errors if each["loc"]}
    if isinstance(value, dict) and not wrong & {"room_id", "zone", "at"}:
        faulty.update(validate({name: value[name] for name in value if name not in wrong}))
    return faulty


@with_config(fields.STRICT)
class Readings(TypedDict):
    """A batch of readings."""

    counts: Annotated[
        list[Annotated[Reading, WrapValidator(_keep_errors)]],
        Field(max_length=MAX_BATCH, description="In any order."),
    ]
    dry_run: NotRequired[
        Annotated[
            bool, Field(description="Check the batch and show its effect, but store nothing.")
        ]
    ]


class Effect(TypedDict):
    """A room's answer at the time of its last reading, were the batch stored."""

    room_id: Annotated[str, Field(description="The room's id.")]
    basis: Annotated[str, Field(description="What the answer would rest on.")]
    design_headcount: Annotated[int, Field(description="The headcount to ventilate for.")]
    design_headcount_before: Annotated[int, Field(description="The same, without the batch.")]


class Accepted(TypedDict):
    """The batch is stored, unless it was a dry run."""

    accepted: Annotated[int, Field(description="How many readings it held.")]
    warnings: NotRequired[
        Annotated[list[str], Field(description="Only if a sensor's clock seems to be off.")]
    ]
    effects: NotRequired[Annotated[list[Effect], Field(description="Only of a dry run.")]]


class StoredReading(TypedDict):
    """A moment's readings, in the form in which they are posted."""

    room_id: Annotated[str, Field(description="The room's id.")]
    at: Annotated[str, Field(description="Campus time, with its offset.")]
    headcount: NotRequired[Annotated[int, _PEOPLE]]
    co2_ppm: NotRequired[Annotated[int, _CO2]]
    motion: NotRequired[Annotated[bool, _MOTION]]
    devices: NotRequired[Annotated[int, _DEVICES]]
    outdoor_air_cfm: NotRequired[Annotated[int, _AIRFLOW]]
    sensor: NotRequired[Annotated[str, _SENSOR]]


class StoredReadings(TypedDict):
    """A room's stored readings."""

    counts: Annotated[list[StoredReading], Field(description="In order of time.")]
    next_from: Annotated[
        str, Field(description=f"Past {MAX_LISTED:,}, the `from` that lists the rest; else empty.")
    ]


class Deleted(TypedDict):
    """What a deletion took, or in a dry run would take."""

    deleted: Annotated[int, Field(description="How many readings, counting each kind apart.")]


First = Annotated[
    DayOrTime | None,
    Query(alias="from", description="The first day or time, like `2025-09-08T10:30`."),
]
Last = Annotated[
    DayOrTime | None, Query(alias="to", description="The last day or time. It is included.")
]
