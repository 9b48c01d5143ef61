"""The total of the rooms that one air handler, or one building, serves."""

from collections.abc import Sequence
from typing import NamedTuple

from occupancy.campus.moments import on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import (
    RETRY_SECONDS,
    RoomAnswer,
    Snapshot,
    answer_in_doubt,
    answer_room,
)
from occupancy.meeting import Basis
from occupancy.ventilation.room import Air
from occupancy.ventilation.schedule import LOOK_AHEAD_SECONDS, next_run
from occupancy.ventilation.spans import Span


class ZoneAnswer(NamedTuple):
    """The total of some rooms. Only each room's headcounts were rounded."""

    mean: float
    upper: int
    air: Air
    """The rooms' sum, with the largest multiplier of any."""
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


def zone_in_doubt(rooms: Sequence[Room], at: int, planner: Planner, doubt: Doubt) -> ZoneAnswer:
    """The answer when no other can be worked out: design airflow, and running."""
    answers = [answer_in_doubt(room, at, planner, doubt) for room in rooms]
    return _summed(rooms, answers, Span(at, at + RETRY_SECONDS), at, planner)


def _summed(
    rooms: Sequence[Room], answers: list[RoomAnswer], run: Span | None, at: int, planner: Planner
) -> ZoneAnswer:
    periods = [answer.period for answer in answers]
    forecasts = [period.forecast for period in periods]
    day = on_the_clock(at, planner.campus.zone).date()
    spaces = [planner.space_on(room.room_id, day) for room in rooms]
    people, multipliers, people_cfm, area_cfm = zip(*(each.air for each in periods), strict=True)
    valid = [forecast for forecast in forecasts if forecast.basis != "fallback"]
    warnings = {code for forecast in forecasts for code in forecast.warnings}
    warnings |= {code for space in spaces for code in space.warnings}
    next_start = run.start if run else at + LOOK_AHEAD_SECONDS
    is_running = next_start <= at
    next_switch = run.end if run and is_running else next_start
    return ZoneAnswer(
        mean=sum(forecast.mean for forecast in forecasts),
        upper=sum(forecast.upper for forecast in forecasts),
        air=Air(sum(people), max(multipliers), sum(people_cfm), sum(area_cfm)),
        basis=max(valid, key=lambda forecast: forecast.upper).basis if valid else "fallback",
        warnings=tuple(sorted(warnings)),
        rooms_at_full_air=len(forecasts) - len(valid),
        occupied=any(period.occupied for period in periods),
        valid_until=min(next_switch, *(answer.valid_until for answer in answers)),
        minutes_to_next_class=min(answer.minutes_to_next_class for answer in answers),
        run=is_running,
        minutes_to_next_run=(next_start - at) // 60,
    )
