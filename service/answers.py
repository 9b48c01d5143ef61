"""Answers as every interface gives them: flat, with fixed keys and no nulls."""

import datetime as dt
from decimal import Decimal
from functools import lru_cache
from typing import cast

from typing_extensions import TypedDict

from occupancy.campus.moments import on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.snapshot import RoomAnswer, Snapshot, answer_room
from occupancy.meeting import Basis, Forecast, every_seat
from occupancy.ventilation.room import LS_PER_CFM, Space, design_headcount, outdoor_air
from service.logs import log_fault

_RETRY_SECONDS = 60


class Air(TypedDict):
    upper_headcount: int
    design_headcount: int
    outdoor_air_people_cfm: float
    outdoor_air_area_cfm: float
    outdoor_air_cfm: float
    outdoor_air_people_ls: float
    outdoor_air_area_ls: float
    outdoor_air_ls: float


class Answer(Air):
    """How many people to ventilate for. Unless `valid` is true, use design airflow."""

    valid: bool
    predicted_headcount: float
    quantile: float
    safety_multiplier: float
    basis: Basis
    model_version: str
    warnings: tuple[str, ...]


class AnswerAtAMoment(Answer):
    occupied: bool
    valid_until: str
    minutes_to_next_class: int


class RoomForecast(AnswerAtAMoment):
    """A room's answer at a moment. After `valid_until` it is stale."""

    room_id: str


class ScheduledPeriod(Answer):
    start: str
    end: str
    occupied: bool


def answer(forecast: Forecast, space: Space, snapshot: Snapshot) -> Answer:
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
    """A fault of ours gives a full room."""
    try:
        found = answer_room(room, at, snapshot)
    except Exception:
        log_fault("forecast_failed", room_id=room.room_id)
        return full_room(room, at, snapshot, "fault")
    return _room_forecast(room, found, snapshot)


def full_room(room: Room, at: int, snapshot: Snapshot, reason: str) -> RoomForecast:
    found = RoomAnswer(every_seat(room.room_capacity, reason), True, at + _RETRY_SECONDS, 0)
    return _room_forecast(room, found, snapshot)


def _room_forecast(room: Room, found: RoomAnswer, snapshot: Snapshot) -> RoomForecast:
    space = snapshot.planner.spaces[room.room_id]
    whole = cast(RoomForecast, answer(found.forecast, space, snapshot))
    whole["room_id"] = room.room_id
    whole["occupied"] = found.occupied
    whole["valid_until"] = clock_text(found.valid_until, snapshot.planner.campus.zone)
    whole["minutes_to_next_class"] = found.minutes_to_next_class
    return whole


def scheduled(period: Period, room: Room, snapshot: Snapshot) -> ScheduledPeriod:
    zone = snapshot.planner.campus.zone
    return {
        "start": clock_text(period.start, zone),
        "end": clock_text(period.end, zone),
        "occupied": period.occupied,
        **answer(period.forecast, snapshot.planner.spaces[room.room_id], snapshot),
    }


@lru_cache(maxsize=1024)
def clock_text(moment: int, zone: dt.tzinfo) -> str:
    return on_the_clock(moment, zone).isoformat()


@lru_cache(maxsize=16_384)
def _air(upper: int, space: Space, multiplier: Decimal) -> Air:
    design = design_headcount(upper, multiplier)
    people, area = outdoor_air(design, space, multiplier)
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
