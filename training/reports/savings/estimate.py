"""Works out a campus's savings, one air handler at a time, and sums them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from occupancy.arrays import Ints
from occupancy.replay.air_handlers import AirHandler, air_handlers
from occupancy.replay.air_use import summed
from training.reports.savings import uncertainty
from training.reports.savings.answers import Answers
from training.reports.savings.assumptions import assumptions
from training.reports.savings.case import (
    Alternative,
    Case,
    Grouping,
    SavingRow,
    Seats,
    StoreVersions,
)
from training.reports.savings.cores import map_in_processes, usable_cores
from training.reports.savings.handler_figures import OTHER_WAYS, HandlerFigures, handler_figures
from training.reports.savings.handler_saving import HandlerSaving, run_times_of
from training.reports.savings.notes import notes
from training.reports.savings.opportunities import Opportunities, gathered
from training.reports.savings.saving import total
from training.reports.savings.weather import Weather

ROOMS_A_PROCESS = 500
"""Fewer take about a second, which is not worth another process's memory."""


def estimate(answers: Answers, weather: Weather, versions: StoreVersions) -> Case:
    planner, days = answers.planner, answers.days
    handlers = air_handlers(planner.timetable, days)
    figures = _figures_of_each(handlers, answers, weather)
    rows = _rows(handlers, figures)
    campus = _summed("All rooms", rows["room"])
    groups: dict[Seats, list[SavingRow]] = {
        "known": [row for row in rows["room"] if not row.guessed_rooms],
        "guessed": [row for row in rows["room"] if row.guessed_rooms],
    }
    swings = uncertainty.swings(each.changes for each in figures)
    low, high = uncertainty.low_and_high(campus.saving, swings)
    is_covered = answers.days_covered()
    is_covered[np.concatenate([each.class_days for each in figures])] = True
    uncovered = int((~is_covered).sum())
    months = zip(*(each.months for each in figures), strict=True)
    ways = zip(OTHER_WAYS, *(each.alternatives for each in figures), strict=True)
    hours_without_fans = sum(each.class_hours_without_fans for each in figures)
    return Case(
        days=days,
        days_without_timetable=uncovered,
        is_served=answers.is_served,
        versions=versions,
        weather=weather.place,
        currency=planner.campus.energy.currency,
        campus=campus,
        by_seats={key: _summed(f"Seats {key}", own) for key, own in groups.items() if own},
        low=low,
        high=high,
        rows=rows,
        has_zones=any(handler.zone for handler in handlers),
        months=[_summed(parts[0].name, parts) for parts in months],
        alternatives=[
            Alternative(way.key, way.name, way.meaning, campus._replace(saving=total(savings)))
            for way, *savings in ways
        ],
        opportunities=gathered(gain for each in figures for gain in each.gains),
        swings=swings,
        use=summed(each.use for each in figures),
        assumptions=assumptions(planner, handlers, weather, answers.is_served),
        notes=notes(answers, handlers, weather, uncovered, hours_without_fans),
    )


def _figures_of_each(
    handlers: list[AirHandler], answers: Answers, weather: Weather
) -> list[HandlerFigures]:
    outdoors, months = weather.on(answers.days, answers.planner.campus.zone), _months(answers.days)
    opportunities = Opportunities(answers, handlers, outdoors)

    def figures_of(position: int) -> HandlerFigures:
        handler = handlers[position]
        years = [answers.room_year(room, handler.clock) for room in handler.rooms]
        outcome = HandlerSaving(handler, years, outdoors, run_times_of(handler, answers))
        return handler_figures(outcome, months, opportunities)

    sizes = [len(handler.rooms) for handler in handlers]
    # The record is read over a database connection, which forks cannot share.
    wanted = 1 if answers.is_served else max(sum(sizes) // ROOMS_A_PROCESS, 1)
    by_size = sorted(range(len(handlers)), key=sizes.__getitem__)  # so that the shares are even
    found = map_in_processes(figures_of, by_size, min(wanted, usable_cores()))
    return [found[at] for at in np.argsort(by_size)]


def _months(days: list[dt.date]) -> dict[str, Ints]:
    """The positions of each month's days, by a name like 2025-09."""
    names = np.array([f"{day:%Y-%m}" for day in days])
    return {name: np.flatnonzero(names == name) for name in dict.fromkeys(names.tolist())}


def _rows(
    handlers: list[AirHandler], figures: list[HandlerFigures]
) -> dict[Grouping, list[SavingRow]]:
    zones: dict[str, list[SavingRow]] = defaultdict(list)
    buildings = defaultdict(list)
    for handler, own in zip(handlers, figures, strict=True):
        zones[handler.name] += own.rooms
        for room, row in zip(handler.rooms, own.rooms, strict=True):
            buildings[room.building].append(row)
    return {
        "room": [row for own in figures for row in own.rooms],
        "zone": [_summed(name, rooms) for name, rooms in zones.items()],
        "building": [_summed(name, rooms) for name, rooms in buildings.items()],
    }


def _summed(name: str, rows: Iterable[SavingRow]) -> SavingRow:
    _, savings, design_cfm_hours, rooms, guessed = zip(*rows, strict=True)
    return SavingRow(name, total(savings), float(sum(design_cfm_hours)), sum(rooms), sum(guessed))
