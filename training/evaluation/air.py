"""Outdoor air over a term's open hours, against plain design airflow."""

import datetime as dt
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import days_from
from occupancy.campus.rooms import Room
from occupancy.forecast.alike_days import AlikeDays
from occupancy.forecast.planner import Planner
from occupancy.model.fitted import Model
from occupancy.ventilation.fans import open_hours
from occupancy.ventilation.room import design_air
from occupancy.ventilation.spans import Span, parts_within


class MeanAir(NamedTuple):
    """Mean cfm under three ways of running rooms. An answer that is not valid saves nothing."""

    design_all_day: float
    """Plain design airflow: the baseline."""
    timetable_all_seats: float
    """Design airflow whenever the room is booked, and Roomcast's answer otherwise."""
    roomcast: float
    fallback_share: float
    """Of the hours."""


def air_figures(timetable: Timetable, model: Model, max_room_days: int) -> dict[str, Any]:
    """Each building's `MeanAir` in the latest dated term, as if it were exported every day.

    Whole weeks are skipped, evenly, to stay within `max_room_days`.
    """
    campus = timetable.campus
    dated = [(dates, name) for name, dates in campus.term_dates.items() if name in timetable.terms]
    if not (dated and campus.timezone):
        return {}
    begun = [(dates, name) for dates, name in dated if dates[0] <= campus.today()]
    (first, last), name = max(begun or dated)
    booked = timetable.terms[name].room_ids
    rooms = [room for room in timetable.directory.separate_rooms if room.room_id in booked]
    days = list(days_from(first, last))
    stride = 1 + len(rooms) * len(days) // max_room_days
    middle_week = len(days) // 14
    days = [day for at, day in enumerate(days) if (at // 7 - middle_week) % stride == 0]

    planner = Planner(timetable.as_if_fresh(), model)
    alike, buildings = AlikeDays(planner, days), defaultdict(list)
    for room in rooms:
        keys = alike.keys(room.room_id)
        one_of_each, times = dict(zip(keys, days, strict=True)), Counter(keys)
        means = [_mean_air(room, one_of_each[key], planner) for key in times]
        mean = np.average(means, axis=0, weights=list(times.values()))
        buildings["All buildings"].append(mean)
        buildings[room.building].append(mean)
    by_building = {building: _total(means)._asdict() for building, means in buildings.items()}
    return {"term": name, "days": len(days), "by_building": by_building}


def _total(rooms: list[Any]) -> MeanAir:
    design, all_seats, roomcast, fallback = np.sum(rooms, axis=0).tolist()
    return MeanAir(
        round(design), round(all_seats), round(roomcast), round(fallback / len(rooms), 4)
    )


def _mean_air(room: Room, day: dt.date, planner: Planner) -> MeanAir:
    """One room's, over one day's open hours."""
    campus = planner.campus
    plan, opening = planner.day(room.room_id, day), open_hours(day, campus)
    design, rows, seconds = design_air(plan.space).cfm, [], []
    for period in plan.periods:
        cfm, is_fallback = period.air.cfm, period.forecast.basis == "fallback"
        rows.append(MeanAir(design, design if period.occupied else cfm, cfm, is_fallback))
        parts = parts_within(opening, Span(period.start, period.end))
        seconds.append(sum(part.end - part.start for part in parts))
    return MeanAir(*np.average(rows, axis=0, weights=seconds))
