"""Outdoor air over a term's fan hours, against plain design airflow."""

from collections import defaultdict
from typing import TypedDict

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import days_from
from occupancy.model.fitted import Model
from occupancy.replay.air_handlers import air_handlers
from occupancy.replay.air_use import AirUse, summed
from occupancy.replay.timetable import Replay

ALL_BUILDINGS = "All buildings"


class MeanAir(TypedDict):
    """Mean cfm under three ways of running rooms. An answer that is not valid saves nothing."""

    design_all_day: float
    """Plain design airflow: the baseline."""
    timetable_all_seats: float
    """Design airflow whenever the room is booked, and Roomcast's answer otherwise."""
    roomcast: float
    fallback_share: float
    """The share of the hours that are at full air."""


class TermAir(TypedDict):
    """Each building's mean air over some of a term's days, and that of `ALL_BUILDINGS`."""

    term: str
    days: int
    by_building: dict[str, MeanAir]


def saved_share(air: MeanAir) -> float:
    """The share of design airflow that Roomcast does not ask for. It may be negative."""
    return 1 - air["roomcast"] / air["design_all_day"]


def air_figures(timetable: Timetable, model: Model, max_room_days: int) -> TermAir | None:
    """Each building's `MeanAir` in the latest dated term, as if it were exported every day.

    Whole weeks are skipped, evenly, to stay within `max_room_days`.
    """
    campus = timetable.campus
    dated = [(dates, name) for name, dates in campus.term_dates.items() if name in timetable.terms]
    if not (dated and campus.timezone):
        return None
    begun = [(dates, name) for dates, name in dated if dates[0] <= campus.today()]
    (first, last), name = max(begun or dated)
    booked = timetable.terms[name].room_ids
    days = list(days_from(first, last))
    stride = 1 + len(booked) * len(days) // max_room_days
    middle_week = len(days) // 14
    days = [day for at, day in enumerate(days) if (at // 7 - middle_week) % stride == 0]

    replay, buildings = Replay(timetable, model, (), days), defaultdict(list)
    for handler in air_handlers(replay.planner.timetable, days):
        for room in (room for room in handler.rooms if room.room_id in booked):
            if (use := replay.room_year(room, handler.clock).use).room_hours:
                buildings[ALL_BUILDINGS].append(use)
                buildings[room.building].append(use)
    by_building = {name: _mean_air(uses) for name, uses in buildings.items()}
    return TermAir(term=name, days=len(days), by_building=by_building) if buildings else None


def _mean_air(rooms: list[AirUse]) -> MeanAir:
    use = summed(rooms)
    hours = use.room_hours / len(rooms)
    return MeanAir(
        design_all_day=round(use.design / hours),
        timetable_all_seats=round(use.booked_at_design / hours),
        roomcast=round(use.asked / hours),
        fallback_share=round(sum(use.doubted_hours.values()) / use.room_hours, 4),
    )
