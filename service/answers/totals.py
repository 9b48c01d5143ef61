"""A zone's or a building's answer as every interface gives it."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.snapshot import FAULT, Snapshot
from occupancy.ventilation.schedule import runs_on
from occupancy.ventilation.spans import Span
from occupancy.ventilation.zone import ZoneAnswer, answer_zone, zone_in_doubt
from service.answers.rooms import (
    AnswerAtAMoment,
    RoomForecast,
    air_fields,
    clock_text,
    room_forecast,
)
from service.logs import log_fault


class FlatTotal(AnswerAtAMoment):
    name: Annotated[str, Field(description="The building's or the zone's name.")]
    rooms_at_full_air: Annotated[int, Field(description="The rooms whose own answer is not valid.")]
    run: Annotated[
        bool,
        Field(description="Whether the air handler should run. If true, run it, valid or not."),
    ]
    minutes_to_next_run: Annotated[int, Field(description="0 during a run; at most 10080, a week.")]


class Total(FlatTotal):
    """The sum over some rooms. It is valid unless no room is.

    `basis` is that of the fullest valid room.
    """

    rooms: Annotated[list[RoomForecast], Field(description="Each room's own answer.")]


def total(name: str, rooms: Sequence[Room], at: int, snapshot: Snapshot) -> Total:
    """A zone's or a building's total, with each room's own answer."""
    each = [room_forecast(room, at, snapshot) for room in rooms]
    return {**flat_total(name, rooms, at, snapshot), "rooms": each}


def flat_total(name: str, rooms: Sequence[Room], at: int, snapshot: Snapshot) -> FlatTotal:
    """The total alone. A fault of ours gives design airflow."""
    try:
        found = answer_zone(rooms, at, snapshot)
    except Exception:
        log_fault("total_failed", name=name)
        return total_in_doubt(name, rooms, at, snapshot, FAULT)
    return _flat(name, found, snapshot)


def run_times(rooms: Sequence[Room], first: dt.date, days: int, snapshot: Snapshot) -> list[Span]:
    """When the rooms' air handlers run. A fault of ours gives one run through all the days."""
    try:
        return runs_on(rooms, first, days, snapshot)
    except Exception:
        log_fault("run_times_failed", room_id=rooms[0].room_id)
        zone = snapshot.planner.campus.zone
        return [Span(start_of(first, zone), start_of(first + days * ONE_DAY, zone))]


def total_in_doubt(
    name: str, rooms: Sequence[Room], at: int, snapshot: Snapshot, doubt: Doubt
) -> FlatTotal:
    """A running `fallback` that rests on this doubt alone."""
    return _flat(name, zone_in_doubt(rooms, at, snapshot.planner, doubt), snapshot)


def _flat(name: str, found: ZoneAnswer, snapshot: Snapshot) -> FlatTotal:
    campus = snapshot.planner.campus
    return {
        "name": name,
        "valid": found.valid,
        "run": found.run,
        "minutes_to_next_run": found.minutes_to_next_run,
        "rooms_at_full_air": found.rooms_at_full_air,
        "predicted_headcount": round(found.mean, 1),
        **air_fields(found.upper, found.air),
        "quantile": snapshot.planner.model.quantile,
        "safety_multiplier": found.air.multiplier,
        "basis": found.basis,
        "model_version": snapshot.model_version,
        "warnings": found.warnings,
        "occupied": found.occupied,
        "valid_until": clock_text(found.valid_until, campus.zone),
        "minutes_to_next_class": found.minutes_to_next_class,
    }
