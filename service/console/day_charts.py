"""The charts of a day: people, CO2, the air that is asked for, and the air that was measured."""

import datetime as dt
from collections.abc import Sequence

import numpy as np

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.readings import Series
from occupancy.sensors.record import Served
from occupancy.sensors.window import Window
from occupancy.ventilation.room import design_air
from service.answers.rooms import periods_of
from service.console.axis import Axis
from service.console.chart import Chart, Level, summed
from service.console.database_reads import airflow_measured_and_served
from service.console.formats import Formats
from service.console.reasons import Explained
from service.state.live import LiveState


def people_chart(
    axis: Axis,
    seats: int,
    shown: Sequence[Explained],
    served: Sequence[Served],
    counts: Series | None,
) -> Chart:
    recorded = [Level(each.start, each.end, each.answer.design_headcount) for each in served]
    heights = [
        seats,
        *(each.air.design_headcount for each in shown),
        *(step.height for step in recorded),
    ]
    chart = Chart(axis, max(*heights, counts.values.max() if counts else 0))
    for name, is_full in (("air", False), ("full", True)):
        own = [each for each in shown if (each.state == "full") == is_full]
        chart.area(name, [Level(each.start, each.end, each.air.design_headcount) for each in own])
    chart.limit("limit", seats)
    expected = [each for each in shown if each.expected and each.state != "full"]
    chart.levels("expected", [Level(each.start, each.end, each.expected) for each in expected])
    chart.levels("recorded", [step for step in recorded if _differs(step, shown)])
    if counts:
        chart.dots("measured", counts)
    return chart


def co2_chart(axis: Axis, co2: Series, limit_ppm: int) -> Chart:
    chart = Chart(axis, max(limit_ppm, co2.values.max()))
    chart.limit("limit", limit_ppm)
    chart.dots("measured", co2.where(co2.values <= limit_ppm))
    chart.dots("over", co2.where(co2.values > limit_ppm))
    return chart


def zone_chart(rooms: Sequence[Room], day: dt.date, snapshot: Snapshot) -> Chart:
    """Some rooms' air, in the campus's unit. What rooms at full air add is drawn on top."""
    planner, show = snapshot.planner, Formats.of(snapshot.planner.campus)
    every, valid = [], []
    for room in rooms:
        for period in periods_of(room, day, snapshot):
            step = Level(period.start, period.end, show.in_unit(period.air.cfm))
            every.append(step)
            valid.append(step._replace(height=0) if period.forecast.basis == "fallback" else step)
    design_cfm = sum(design_air(planner.space_on(room.room_id, day)).cfm for room in rooms)
    total, design = summed(every), show.in_unit(design_cfm)
    chart = Chart(Axis.whole_day(day, show.zone), max(design, *(step.height for step in total)))
    chart.area("full", total if every != valid else [])
    chart.area("air", summed(valid))
    chart.limit("limit", design)
    return chart


def airflow_chart(place: str, axis: Axis, live: LiveState, snapshot: Snapshot) -> Chart | None:
    """A room's or a zone's measured airflow on a day, over what the record says was asked."""
    window, unit = Window(axis.start, axis.end), Formats.of(snapshot.planner.campus).in_unit
    flows, served = airflow_measured_and_served(place, window, live, snapshot)
    if flows is None:
        return None
    asked = summed(
        Level(each.start, each.end, unit(each.answer.outdoor_air_cfm)) for each in served
    )
    flows = flows._replace(values=np.rint(flows.values * unit(1)).astype(int))
    chart = Chart(axis, max([flows.values.max(), *(step.height for step in asked)]))
    chart.area("air", asked)
    chart.dots("measured", flows)
    return chart


def _differs(recorded: Level, shown: Sequence[Explained]) -> bool:
    middle = (recorded.start + recorded.end) // 2
    return any(
        a.start <= middle < a.end and a.air.design_headcount != recorded.height for a in shown
    )
