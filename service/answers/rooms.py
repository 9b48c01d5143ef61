"""A room's answers: flat, with fixed keys and no nulls."""

import datetime as dt
from functools import lru_cache
from typing import Annotated, cast

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.period import Period, joined
from occupancy.forecast.snapshot import (
    FAULT,
    RoomAnswer,
    Snapshot,
    answer_in_doubt,
    answer_room,
    day_schedule,
    period_from,
)
from occupancy.meeting import Basis, Forecast
from occupancy.ventilation.room import LS_PER_CFM, Air, Space
from service.logs import log_fault


class _Mean(TypedDict):
    valid: Annotated[
        bool, Field(description="False on `fallback`. Unless it is true, use design airflow.")
    ]
    predicted_headcount: Annotated[
        float, Field(description="The people expected on average. Too few to ventilate for.")
    ]


class AirFields(TypedDict):
    upper_headcount: Annotated[
        int, Field(description="The people who are exceeded only with chance 1 - `quantile`.")
    ]
    design_headcount: Annotated[
        int,
        Field(
            description="**The number to ventilate for:** `upper_headcount` times "
            "`safety_multiplier`, rounded up. It may be more than the seats, and in doubt it is "
            "never fewer."
        ),
    ]
    outdoor_air_people_cfm: Annotated[
        float, Field(description="Outdoor air for `design_headcount` people, in ft³/min.")
    ]
    outdoor_air_area_cfm: Annotated[
        float,
        Field(
            description="Outdoor air for the floor area, with `area_multiplier`, in ft³/min. It "
            "includes whatever more the room's own minimum or design airflow asks."
        ),
    ]
    outdoor_air_cfm: Annotated[
        float,
        Field(description="Their sum, in ft³/min. It can be used as it stands, valid or not."),
    ]
    outdoor_air_people_ls: Annotated[float, Field(description="The people's part, in L/s.")]
    outdoor_air_area_ls: Annotated[float, Field(description="The area's part, in L/s.")]
    outdoor_air_ls: Annotated[float, Field(description="Their sum, in L/s.")]


class Answer(_Mean, AirFields):
    """How many people to ventilate for. Unless `valid` is true, use design airflow."""

    quantile: Annotated[
        float, Field(description="The share of classes that `upper_headcount` covers, like 0.95.")
    ]
    safety_multiplier: Annotated[
        float, Field(description="The margin: 1.3 adds 30%. At design airflow it is 1.")
    ]
    basis: Annotated[
        Basis, Field(description="What the answer rests on. The top of /docs explains each.")
    ]
    model_version: Annotated[str, Field(description="The served model. Empty if none is loaded.")]
    warnings: Annotated[
        tuple[str, ...],
        Field(description="Codes for what was guessed or doubted. The top of /docs explains each."),
    ]


Occupied = Annotated[
    bool,
    Field(description="True while people are expected or cannot be ruled out, lead time included."),
]


class AnswerAtAMoment(Answer):
    occupied: Occupied
    valid_until: Annotated[
        str,
        Field(description="The next change, and at most 15 minutes on. After it, ask again."),
    ]
    minutes_to_next_class: Annotated[
        int, Field(description="0 during a class or a booking, and at most 10080, a week.")
    ]


class RoomForecast(AnswerAtAMoment):
    """A room's answer at a moment. After `valid_until` it is stale."""

    room_id: Annotated[str, Field(description="The room's own id, however it was asked for.")]


class ScheduledPeriod(Answer):
    """A stretch of a room's day with one answer."""

    start: Annotated[str, Field(description="Its first moment, with the campus's offset.")]
    end: Annotated[str, Field(description="The moment at which the next period starts.")]
    occupied: Occupied


def answer(forecast: Forecast, air: Air, space: Space, snapshot: Snapshot) -> Answer:
    """A forecast with its design headcount and airflow, under the keys that clients read."""
    mean, upper, basis, warnings = forecast
    return {
        "valid": basis != "fallback",
        "predicted_headcount": round(mean * 10) / 10,
        **air_fields(upper, air),
        "quantile": snapshot.planner.model.quantile,
        "safety_multiplier": air.multiplier,
        "basis": basis,
        "model_version": snapshot.model_version,
        "warnings": warnings + space.warnings,
    }


def room_forecast(room: Room, at: int, snapshot: Snapshot) -> RoomForecast:
    """A room's answer at a moment. A fault of ours gives design airflow."""
    try:
        found = answer_room(room, at, snapshot)
        space = _space_at(room, at, snapshot)
    except Exception:
        log_fault("forecast_failed", room_id=room.room_id)
        return room_in_doubt(room, at, snapshot, FAULT)
    return _room_forecast(room, found, space, snapshot)


def room_in_doubt(room: Room, at: int, snapshot: Snapshot, doubt: Doubt) -> RoomForecast:
    """A `fallback` that rests on this doubt alone."""
    found = answer_in_doubt(room, at, snapshot.planner, doubt)
    return _room_forecast(room, found, snapshot.planner.spaces[room.room_id], snapshot)


def _space_at(room: Room, at: int, snapshot: Snapshot) -> Space:
    planner = snapshot.planner
    return planner.space_on(room.room_id, on_the_clock(at, planner.campus.zone).date())


def _room_forecast(room: Room, found: RoomAnswer, space: Space, snapshot: Snapshot) -> RoomForecast:
    period = found.period
    whole = cast(RoomForecast, answer(period.forecast, period.air, space, snapshot))
    whole["room_id"] = room.room_id
    whole["occupied"] = period.occupied
    whole["valid_until"] = clock_text(found.valid_until, snapshot.planner.campus.zone)
    whole["minutes_to_next_class"] = found.minutes_to_next_class
    return whole


def room_schedule(room: Room, day: dt.date, snapshot: Snapshot) -> list[ScheduledPeriod]:
    """A room's day. Periods that differ only in what clients do not see are one."""
    periods = periods_of(room, day, snapshot)
    seen = joined(each._replace(is_in_use=each.occupied, doubts=()) for each in periods)
    return [_scheduled(period, room, snapshot) for period in seen]


def periods_of(room: Room, day: dt.date, snapshot: Snapshot) -> list[Period]:
    """A room's answers through a day. A fault of ours gives design airflow all day."""
    try:
        return day_schedule(room, day, snapshot)
    except Exception:
        start, end = (start_of(each, snapshot.planner.campus.zone) for each in (day, day + ONE_DAY))
        return [_after_a_fault(room, start, snapshot)._replace(end=end)]


def period_at(room: Room, at: int, snapshot: Snapshot) -> Period:
    """A room's answer from a moment on. A fault of ours gives design airflow."""
    try:
        return period_from(room, at, snapshot)
    except Exception:
        return _after_a_fault(room, at, snapshot)


def _after_a_fault(room: Room, at: int, snapshot: Snapshot) -> Period:
    log_fault("forecast_failed", room_id=room.room_id)
    return answer_in_doubt(room, at, snapshot.planner).period


def _scheduled(period: Period, room: Room, snapshot: Snapshot) -> ScheduledPeriod:
    zone = snapshot.planner.campus.zone
    return {
        "start": clock_text(period.start, zone),
        "end": clock_text(period.end, zone),
        "occupied": period.occupied,
        **answer(period.forecast, period.air, _space_at(room, period.start, snapshot), snapshot),
    }


@lru_cache(maxsize=1024)
def clock_text(moment: int, zone: dt.tzinfo) -> str:
    """A moment as ISO 8601 text, with the campus's offset."""
    return on_the_clock(moment, zone).isoformat()


@lru_cache(maxsize=16_384)
def air_fields(upper: int, air: Air) -> AirFields:
    """The headcounts and the airflow of a room or a total, rounded and in both units."""
    design, _, people, area = air
    return {
        "upper_headcount": upper,
        "design_headcount": design,
        "outdoor_air_people_cfm": round(people, 1),
        "outdoor_air_area_cfm": round(area, 1),
        "outdoor_air_cfm": round(people + area, 1),
        "outdoor_air_people_ls": round(people * LS_PER_CFM, 1),
        "outdoor_air_area_ls": round(area * LS_PER_CFM, 1),
        "outdoor_air_ls": round((people + area) * LS_PER_CFM, 1),
    }
