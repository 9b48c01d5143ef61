"""Answers as every interface gives them: flat, with fixed keys and no nulls."""

import datetime as dt
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, cast

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.snapshot import RoomAnswer, Snapshot, answer_room, day_schedule
from occupancy.meeting import Basis, Forecast, every_seat
from occupancy.ventilation.room import LS_PER_CFM, Airflow, Space, design_headcount, outdoor_air
from occupancy.ventilation.zone import full_answer
from service.logs import log_fault


class _Mean(TypedDict):
    valid: Annotated[
        bool, Field(description="False on `fallback`. Unless it is true, use design airflow.")
    ]
    predicted_headcount: Annotated[
        float, Field(description="The people expected on average. Too few to ventilate for.")
    ]


class Air(TypedDict):
    upper_headcount: Annotated[
        int, Field(description="The people who are exceeded only with chance 1 - `quantile`.")
    ]
    design_headcount: Annotated[
        int,
        Field(
            description="**The number to ventilate for:** `upper_headcount` times "
            "`safety_multiplier`, rounded up. It may be more than the seats."
        ),
    ]
    outdoor_air_people_cfm: Annotated[
        float, Field(description="Outdoor air for `design_headcount` people, in ft³/min.")
    ]
    outdoor_air_area_cfm: Annotated[
        float, Field(description="Outdoor air for the floor area, with the multiplier, in ft³/min.")
    ]
    outdoor_air_cfm: Annotated[
        float, Field(description="Their sum: ASHRAE 62.1's breathing-zone airflow, in ft³/min.")
    ]
    outdoor_air_people_ls: Annotated[float, Field(description="The people's part, in L/s.")]
    outdoor_air_area_ls: Annotated[float, Field(description="The area's part, in L/s.")]
    outdoor_air_ls: Annotated[float, Field(description="Their sum, in L/s.")]


class Answer(_Mean, Air):
    """How many people to ventilate for. Unless `valid` is true, use design airflow."""

    quantile: Annotated[
        float, Field(description="The share of classes that `upper_headcount` covers, like 0.95.")
    ]
    safety_multiplier: Annotated[float, Field(description="The margin: 1.3 adds 30%.")]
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


def answer(forecast: Forecast, space: Space, snapshot: Snapshot) -> Answer:
    """A forecast with its design headcount and airflow, under the keys that clients read."""
    mean, upper, basis, warnings = forecast
    multiplier = snapshot.planner.campus.safety_multiplier
    return {
        "valid": basis != "fallback",
        "predicted_headcount": round(mean * 10) / 10,
        **_air(upper, space, multiplier),
        "quantile": snapshot.planner.model.quantile,
        "safety_multiplier": float(multiplier),
        "basis": basis,
        "model_version": snapshot.model_version,
        "warnings": warnings + space.warnings,
    }


def room_forecast(room: Room, at: int, snapshot: Snapshot) -> RoomForecast:
    """A room's answer at a moment. A fault of ours gives a full room."""
    try:
        found = answer_room(room, at, snapshot)
        space = _space_at(room, at, snapshot)
    except Exception:
        log_fault("forecast_failed", room_id=room.room_id)
        return full_room(room, at, snapshot, "fault")
    return _room_forecast(room, found, space, snapshot)


def full_room(room: Room, at: int, snapshot: Snapshot, reason: str) -> RoomForecast:
    """A `fallback` for every seat, with `reason` as its warning."""
    found = full_answer(room, at, reason)
    return _room_forecast(room, found, snapshot.planner.spaces[room.room_id], snapshot)


def _space_at(room: Room, at: int, snapshot: Snapshot) -> Space:
    planner = snapshot.planner
    return planner.space_on(room.room_id, on_the_clock(at, planner.campus.zone).date())


def _room_forecast(room: Room, found: RoomAnswer, space: Space, snapshot: Snapshot) -> RoomForecast:
    whole = cast(RoomForecast, answer(found.forecast, space, snapshot))
    whole["room_id"] = room.room_id
    whole["occupied"] = found.occupied
    whole["valid_until"] = clock_text(found.valid_until, snapshot.planner.campus.zone)
    whole["minutes_to_next_class"] = found.minutes_to_next_class
    return whole


def room_schedule(room: Room, day: dt.date, snapshot: Snapshot) -> list[ScheduledPeriod]:
    return [_scheduled(period, room, snapshot) for period in periods_of(room, day, snapshot)]


def periods_of(room: Room, day: dt.date, snapshot: Snapshot) -> list[Period]:
    """A room's answers through a day. A fault of ours gives a full room all day."""
    try:
        return day_schedule(room, day, snapshot)
    except Exception:
        return [day_after_a_fault(room, day, snapshot)]


def day_after_a_fault(room: Room, day: dt.date, snapshot: Snapshot) -> Period:
    """Log the exception that is being handled, and give the room every seat for the whole day."""
    log_fault("forecast_failed", room_id=room.room_id)
    zone = snapshot.planner.campus.zone
    whole_day = start_of(day, zone), start_of(day + ONE_DAY, zone)
    return Period(*whole_day, every_seat(room.room_capacity, "fault"))


def _scheduled(period: Period, room: Room, snapshot: Snapshot) -> ScheduledPeriod:
    zone = snapshot.planner.campus.zone
    return {
        "start": clock_text(period.start, zone),
        "end": clock_text(period.end, zone),
        "occupied": period.occupied,
        **answer(period.forecast, _space_at(room, period.start, snapshot), snapshot),
    }


@lru_cache(maxsize=1024)
def clock_text(moment: int, zone: dt.tzinfo) -> str:
    """A moment as ISO 8601 text, with the campus's offset."""
    return on_the_clock(moment, zone).isoformat()


@lru_cache(maxsize=16_384)
def _air(upper: int, space: Space, multiplier: Decimal) -> Air:
    design = design_headcount(upper, multiplier)
    return air_fields(upper, design, outdoor_air(design, space, multiplier))


def air_fields(upper: int, design: int, airflow: Airflow) -> Air:
    """The headcounts and the airflow of a room or a total, rounded and in both units."""
    people, area = airflow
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
