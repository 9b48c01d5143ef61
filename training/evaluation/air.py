"""Outdoor air over a term's open hours, under three ways of running the rooms."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from occupancy.bookings.timetable import Timetable
from occupancy.campus.clock import parse_clock
from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, day_schedule
from occupancy.meeting import MINUTES_A_DAY, every_seat
from occupancy.model.fitted import Model
from occupancy.ventilation.room import design_headcount, outdoor_air

WAYS = ("design_all_day", "timetable_all_seats", "roomcast")


def air_figures(timetable: Timetable, model: Model, most_room_days: int) -> dict[str, Any]:
    """Mean cfm of each building in the latest dated term, as if exported afresh every day.

    Whole weeks are skipped, evenly, to stay within `most_room_days`.
    """
    campus = timetable.campus
    dated = [(dates, name) for name, dates in campus.term_dates.items() if name in timetable.terms]
    if not (dated and campus.timezone):
        return {}
    today = dt.datetime.now(campus.zone).date()
    (first, last), name = max([each for each in dated if each[0][0] <= today] or dated)
    terms = timetable.terms
    snapshot = Snapshot(Planner(timetable.as_if_fresh(), model))
    rooms = [timetable.rooms[room_id] for room_id in sorted(terms[name].room_ids - {""})]
    length = (last - first).days + 1
    stride = 1 + len(rooms) * length // most_room_days
    middle = length // 14 % stride
    days = [first + n * ONE_DAY for n in range(length) if n // 7 % stride == middle]
    buildings: dict[str, Any] = defaultdict(float)
    for room in rooms:
        buildings[room.building] += np.mean(
            [_mean_cfm(room, day, snapshot) for day in days], axis=0
        )
    rows = {"All buildings": sum(buildings.values()), **buildings} if buildings else {}
    by_building = {
        key: dict(zip(WAYS, cfm.round().tolist(), strict=True)) for key, cfm in rows.items()
    }
    return {"term": name, "days": len(days), "by_building": by_building}


def _mean_cfm(room: Room, day: dt.date, snapshot: Snapshot) -> list[float]:
    planner, campus = snapshot.planner, snapshot.planner.campus
    opens, closes = map(parse_clock, campus.open_hours)
    hours = [(opens, closes)] if opens < closes else [(0, closes), (opens, MINUTES_A_DAY)]
    spans = [(start_of(day, campus.zone, a), start_of(day, campus.zone, b)) for a, b in hours]

    def mean(periods: Iterable[Period]) -> float:
        total = 0.0
        for start, end, forecast, _ in periods:
            design = design_headcount(forecast.upper, campus.safety_multiplier)
            cfm = sum(outdoor_air(design, planner.spaces[room.room_id], campus.safety_multiplier))
            total += cfm * sum(max(min(end, b) - max(start, a), 0) for a, b in spans)
        return total / sum(b - a for a, b in spans)

    full, answers = every_seat(room.room_capacity, ""), day_schedule(room, day, snapshot)
    return [
        mean(period._replace(forecast=full) for period in answers),
        mean(period._replace(forecast=full) if period.occupied else period for period in answers),
        mean(answers),
    ]
