"""All that one air handler adds to an estimate, as sums, so that its hourly arrays can be freed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.replay.air_use import AirUse, summed
from occupancy.replay.room_hours import RoomHours
from training.reports.savings import uncertainty
from training.reports.savings.case import SavingRow
from training.reports.savings.handler_saving import HandlerSaving
from training.reports.savings.opportunities import Gain, Opportunities
from training.reports.savings.room_loads import positive
from training.reports.savings.saving import Saving

LEED_EXTRA = 0.3


class OtherWay(NamedTuple):
    """A way to ventilate that Roomcast is set beside."""

    key: str
    name: str
    meaning: str
    cfm: Callable[[RoomHours], Floats]


OTHER_WAYS = (
    OtherWay(
        "ideal_co2",
        "Ideal CO2 control",
        "Just the standard's air for the people expected, with no margin or delay. That is "
        "everyone enrolled, unless turnout is counted; where fewer come, it would save more",
        lambda hours: hours.ideal_cfm,
    ),
    OtherWay(
        "bookings_alone",
        "Bookings alone",
        "Design airflow while a room is booked. Otherwise only its floor area's air, with none "
        "for people who drop in",
        lambda hours: hours.bookings_cfm,
    ),
    OtherWay(
        "bookings_with_drop_in",
        "Bookings, with drop-in air",
        "Design airflow while a room is booked, and otherwise the same air as from Roomcast",
        lambda hours: hours.with_drop_in_cfm,
    ),
    OtherWay(
        "design_plus_30",
        "Design plus 30%",
        "What a building does for LEED's credit for increased ventilation",
        lambda hours: hours.design_cfm * (1 + LEED_EXTRA * hours.valid),
    ),
)


class HandlerFigures(NamedTuple):
    rooms: list[SavingRow]
    months: list[SavingRow]
    alternatives: list[Saving]
    """The saving under each of `OTHER_WAYS`."""
    changes: uncertainty.Changes
    gains: list[Gain]
    use: AirUse
    class_days: Ints
    """The positions of the days on which some room's air follows enrolment."""
    class_hours_without_fans: float


def handler_figures(
    outcome: HandlerSaving, months: dict[str, Ints], opportunities: Opportunities
) -> HandlerFigures:
    """`months` has the positions of each month's days."""
    rooms, balance, saving = outcome.handler.rooms, outcome.balance, outcome.saving
    design = np.array([year.daily_design() for year in outcome.years])
    alternatives, changes = [saving] * len(OTHER_WAYS), {}
    if outcome.days.size:
        alternatives = [
            balance.saving_with(w.cfm(balance.hours), balance.clock) for w in OTHER_WAYS
        ]
        changes = uncertainty.changes(outcome.handler, balance, saving)
    return HandlerFigures(
        rooms=[
            SavingRow(room.room_id, saved, float(by_day.sum()), 1, int(room.seats_estimated))
            for room, saved, by_day in zip(rooms, outcome.by_room, design, strict=True)
        ],
        months=[
            SavingRow(month, outcome.saving_on(days), float(design[:, days].sum()), len(rooms))
            for month, days in months.items()
        ],
        alternatives=alternatives,
        changes=changes,
        gains=list(opportunities.gains(outcome)),
        use=summed(year.use for year in outcome.years),
        class_days=outcome.days[balance.hours.enrolled_cfm.any(axis=(0, 2))],
        class_hours_without_fans=_class_hours_without_fans(outcome),
    )


def _class_hours_without_fans(outcome: HandlerSaving) -> float:
    running = outcome.handler.clock.running.copy()
    running[outcome.days] = outcome.balance.running
    in_class = ((y.kinds_of_day.in_use * y.kinds_of_day.valid)[y.day_kinds] for y in outcome.years)
    return sum(float(positive(each - running).sum()) for each in in_class)
