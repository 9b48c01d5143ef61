"""The total of the rooms that one air handler, or one building, serves."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from occupancy.campus.moments import on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import RoomAnswer, Snapshot, answer_room
from occupancy.meeting import Basis, Forecast, every_seat
from occupancy.ventilation.room import (
    Airflow,
    Space,
    design_airflow_cfm,
    design_headcount,
    outdoor_air,
)
from occupancy.ventilation.schedule import LOOK_AHEAD_SECONDS, next_run
from occupancy.ventilation.spans import Span

_RETRY_SECONDS = 60


class ZoneAnswer(NamedTuple):
    """The total of some rooms. Only each room's headcounts were rounded."""

    mean: float
    upper: int
    design_headcount: int
    airflow: Airflow
    basis: Basis
    """That of the fullest valid room. It is `fallback` only if every room's is."""
    warnings: tuple[str, ...]
    rooms_at_full_air: int
    occupied: bool
    valid_until: int
    minutes_to_next_class: int
    run: bool
    minutes_to_next_run: int
    """0 during a run, and at most a week."""

    @property
    def valid(self) -> bool:
        return self.basis != "fallback"


def answer_zone(rooms: Sequence[Room], at: int, snapshot: Snapshot) -> ZoneAnswer:
    """The answer of a zone's or a building's rooms at a moment, in seconds since 1970."""
    answers = [answer_room(room, at, snapshot) for room in rooms]
    return _summed(rooms, answers, next_run(rooms, at, snapshot), at, snapshot.planner)


def full_zone(rooms: Sequence[Room], at: int, planner: Planner, reason: str) -> ZoneAnswer:
    """The answer when nothing is trustworthy: every seat, and running."""
    answers = [full_answer(room, at, reason) for room in rooms]
    return _summed(rooms, answers, Span(at, at + _RETRY_SECONDS), at, planner)


def full_answer(room: Room, at: int, reason: str) -> RoomAnswer:
    """One room's answer when nothing is trustworthy: every seat, for a minute."""
    return RoomAnswer(every_seat(room.room_capacity, reason), True, at + _RETRY_SECONDS, 0)


def share_of_air(room: Room, space: Space, forecast: Forecast, multiplier: Decimal) -> Airflow:
    """What a room adds to a total.

    A doubtful room's own controller goes to design airflow, so it never adds less than that.
    """
    air = outdoor_air(design_headcount(forecast.upper, multiplier), space, multiplier)
    if forecast.basis != "fallback":
        return air
    rest_of_design = design_airflow_cfm(room, space) - air.people_cfm
    return Airflow(air.people_cfm, max(air.area_cfm, rest_of_design))


def _summed(
    rooms: Sequence[Room], answers: list[RoomAnswer], run: Span | None, at: int, planner: Planner
) -> ZoneAnswer:
    forecasts = [answer.forecast for answer in answers]
    day, multiplier = on_the_clock(at, planner.campus.zone).date(), planner.campus.safety_multiplier
    spaces = [planner.space_on(room.room_id, day) for room in rooms]
    shares = [
        share_of_air(*each, multiplier) for each in zip(rooms, spaces, forecasts, strict=True)
    ]
    valid = [forecast for forecast in forecasts if forecast.basis != "fallback"]
    warnings = {code for forecast in forecasts for code in forecast.warnings}
    warnings |= {code for space in spaces for code in space.warnings}
    next_start = run.start if run else at + LOOK_AHEAD_SECONDS
    is_running = next_start <= at
    next_switch = run.end if run and is_running else next_start
    return ZoneAnswer(
        mean=sum(forecast.mean for forecast in forecasts),
        upper=sum(forecast.upper for forecast in forecasts),
        design_headcount=sum(design_headcount(each.upper, multiplier) for each in forecasts),
        airflow=Airflow(*map(sum, zip(*shares, strict=True))),
        basis=max(valid, key=lambda forecast: forecast.upper).basis if valid else "fallback",
        warnings=tuple(sorted(warnings)),
        rooms_at_full_air=len(forecasts) - len(valid),
        occupied=any(answer.occupied for answer in answers),
        valid_until=min(next_switch, *(answer.valid_until for answer in answers)),
        minutes_to_next_class=min(answer.minutes_to_next_class for answer in answers),
        run=is_running,
        minutes_to_next_run=(next_start - at) // 60,
    )
