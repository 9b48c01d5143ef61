"""Works out a campus's savings, one air handler at a time, and sums them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats
from occupancy.replay.air_handlers import air_handlers
from occupancy.replay.air_use import AirUse, summed
from occupancy.replay.room_hours import RoomHours
from training.reports.savings import uncertainty
from training.reports.savings.answers import Answers
from training.reports.savings.assumptions import assumptions
from training.reports.savings.case import Alternative, Case, Grouping, Row, Seats, StoreVersions
from training.reports.savings.handler_saving import HandlerSaving, run_times_of
from training.reports.savings.notes import notes
from training.reports.savings.opportunities import Opportunities
from training.reports.savings.saving import Saving, total
from training.reports.savings.weather import Weather

LEED_EXTRA = 0.3


class _OtherWay(NamedTuple):
    """A way to ventilate that Roomcast is set beside."""

    key: str
    name: str
    meaning: str
    cfm: Callable[[RoomHours], Floats]


_OTHER_WAYS = (
    _OtherWay(
        "ideal_co2",
        "Ideal CO2 control",
        "Just the standard's air for the people expected, with no margin or delay. That is "
        "everyone enrolled, unless turnout is counted; where fewer come, it would save more",
        lambda hours: hours.ideal_cfm,
    ),
    _OtherWay(
        "bookings_alone",
        "Bookings alone",
        "Design airflow while a room is booked. Otherwise only its floor area's air, with none "
        "for people who drop in",
        lambda hours: hours.bookings_cfm,
    ),
    _OtherWay(
        "bookings_with_drop_in",
        "Bookings, with drop-in air",
        "Design airflow while a room is booked, and otherwise the same air as from Roomcast",
        lambda hours: hours.with_drop_in_cfm,
    ),
    _OtherWay(
        "design_plus_30",
        "Design plus 30%",
        "What a building does for LEED's credit for increased ventilation",
        lambda hours: hours.design_cfm * (1 + LEED_EXTRA * hours.valid),
    ),
)


def estimate(answers: Answers, weather: Weather, versions: StoreVersions) -> Case:
    planner, days = answers.planner, answers.days
    outdoors = weather.on(days, planner.campus.zone)
    handlers = air_handlers(planner.timetable, days)
    tally, opportunities = _Tally(answers), Opportunities(answers, handlers, outdoors)
    for handler in handlers:
        years = [answers.room_year(room, handler.clock) for room in handler.rooms]
        outcome = HandlerSaving(handler, years, outdoors, run_times_of(handler, answers))
        tally.add(outcome)
        opportunities.add(outcome)

    rows = {
        grouping: [_summed(name, parts) for name, parts in by_name.items()]
        for grouping, by_name in tally.rows.items()
    }
    campus = _summed("All rooms", rows["room"])
    groups: dict[Seats, list[Row]] = {
        "known": [row for row in rows["room"] if not row.guessed_rooms],
        "guessed": [row for row in rows["room"] if row.guessed_rooms],
    }
    swings = uncertainty.swings(tally.changes)
    low, high = uncertainty.low_and_high(campus.saving, swings)
    uncovered = int((~tally.covered_days).sum())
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
        months=[_summed(name, parts) for name, parts in tally.months.items()],
        alternatives=[
            Alternative(way.key, way.name, way.meaning, campus._replace(saving=total(savings)))
            for way, savings in tally.alternatives.items()
        ],
        opportunities=opportunities.found(),
        swings=swings,
        use=summed(tally.uses),
        assumptions=assumptions(planner, handlers, weather, answers.is_served),
        notes=notes(answers, handlers, weather, uncovered, tally.class_hours_without_fans),
    )


class _Tally:
    """Keeps each air handler's sums, so that its hourly arrays can be let go."""

    def __init__(self, answers: Answers) -> None:
        self._month_of_day = np.array([f"{day:%Y-%m}" for day in answers.days])
        self.months: dict[str, list[Row]] = {month: [] for month in self._month_of_day.tolist()}
        self.rows: dict[Grouping, dict[str, list[Row]]] = {
            "room": defaultdict(list),
            "zone": defaultdict(list),
            "building": defaultdict(list),
        }
        self.alternatives: dict[_OtherWay, list[Saving]] = defaultdict(list)
        self.changes: list[uncertainty.Changes] = []
        self.covered_days = answers.days_covered()
        self.uses: list[AirUse] = []
        self.class_hours_without_fans = 0.0

    def add(self, outcome: HandlerSaving) -> None:
        handler, comparison = outcome.handler, outcome.comparison
        design_by_day = np.array([year.daily_design() for year in outcome.years])
        for room, saving, design in zip(handler.rooms, outcome.by_room, design_by_day, strict=True):
            row = Row(room.room_id, saving, float(design.sum()), 1, int(room.seats_estimated))
            self.rows["room"][room.room_id].append(row)
            self.rows["zone"][handler.name].append(row)
            self.rows["building"][room.building].append(row)
        for month, parts in self.months.items():
            in_month = self._month_of_day == month
            saving = outcome.breakdown.on(np.flatnonzero(in_month[outcome.days]))
            parts.append(Row(month, saving, design_by_day[:, in_month].sum(), len(handler.rooms)))
        self.uses.append(summed(year.use for year in outcome.years))

        saving = total(outcome.by_room)
        for way in _OTHER_WAYS:
            other = comparison.saving_at(way.cfm(comparison.hours)) if outcome.days.size else saving
            self.alternatives[way].append(other)
        if outcome.days.size:
            self.changes.append(uncertainty.changes(handler, comparison, saving))
            self.covered_days[outcome.days[comparison.hours.enrolled_cfm.any(axis=(0, 2))]] = True
        running = handler.clock.running.copy()
        running[outcome.days] = comparison.running
        for year in outcome.years:
            in_class = (year.kinds_of_day.in_use * year.kinds_of_day.valid)[year.day_kinds]
            self.class_hours_without_fans += float(np.maximum(in_class - running, 0).sum())


def _summed(name: str, rows: Iterable[Row]) -> Row:
    _, savings, design_cfm_hours, rooms, guessed = zip(*rows, strict=True)
    return Row(name, total(savings), float(sum(design_cfm_hours)), sum(rooms), sum(guessed))
