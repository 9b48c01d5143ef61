"""Run times, and every room's answer at once."""

import datetime as dt
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.ventilation.schedule import MAX_DAYS
from service.answers.rooms import RoomForecast
from service.api.schemas.rooms import DayQuery


class DaysQuery(DayQuery):
    days: int = Field(1, ge=1, le=MAX_DAYS, description="How many days, from `date` on.")


class Run(TypedDict):
    """A stretch of time in which the air handler runs."""

    start: Annotated[str, Field(description="When it starts, with its warm-up and lead time.")]
    end: Annotated[str, Field(description="When it stops.")]


class RunTimes(TypedDict):
    """When a zone's or a building's air handlers run."""

    name: Annotated[str, Field(description="The zone's or the building's name.")]
    date: Annotated[dt.date, Field(description="The first day, on the campus's clock.")]
    days: Annotated[int, Field(description="How many days are covered.")]
    runs: Annotated[
        list[Run], Field(description="In order, and cut at the first and the last midnight.")
    ]


class CampusForecast(TypedDict):
    """Every room's answer at one moment."""

    at: Annotated[str, Field(description="The moment, on the campus's clock.")]
    rooms: Annotated[list[RoomForecast], Field(description="One answer for each room.")]
