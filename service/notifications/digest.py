"""The week's digest: the air that was saved, and what is costing most."""

import datetime as dt
from typing import NamedTuple

from occupancy.campus.moments import ONE_DAY, days_from, on_the_clock, start_of
from occupancy.replay.air_handlers import air_handlers
from occupancy.replay.clocks import WallClock
from occupancy.ventilation.room import design_air
from occupancy.wording import full_day
from service.console import attention
from service.console.days import room_days
from service.console.formats import Formats, against
from service.state.live import LiveState

_MONDAY_HOUR = 7
"""The hour at which last week's digest is due."""
_MOST_COSTS = 3


class _Air(NamedTuple):
    """A week's outdoor air in cfm-hours, over the fan hours."""

    sent: float
    design: float
    unrecorded: float
    """The part of both for which no service ran."""


def last_week(now: int, zone: dt.tzinfo) -> dt.date:
    """The Monday of the latest week whose digest is due."""
    day = (on_the_clock(now, zone) - dt.timedelta(hours=_MONDAY_HOUR)).date()
    return day - (day.weekday() + 7) * ONE_DAY


def digest(monday: dt.date, live: LiveState, now: int) -> str:
    """The text of a week's digest. It is empty if the service did not run in that week."""
    snapshot, sunday = live.snapshot, monday + 6 * ONE_DAY
    show, air = Formats.of(snapshot.planner.campus), _air(list(days_from(monday, sunday)), live)
    if air.unrecorded >= 0.999 * air.design:
        return ""
    change = against(air.sent, air.design)
    amount = "as much outdoor air as" if change == "the same" else f"{change} outdoor air than"
    lines = [
        f"From {full_day(monday)} to {full_day(sunday)}, Roomcast asked for {amount} design "
        "airflow, over the fan hours."
    ]
    if air.unrecorded > 0.01 * air.design:
        share = air.unrecorded / air.design
        lines[0] += f" It did not run for {share:.0%} of them, which count as design airflow."
    today = room_days(snapshot.planner.directory.separate_rooms, show.date(now), snapshot)
    costly = [each for each in attention.full_air(today, now) if each.cost_cfm >= 1]
    lines += ["", "What is costing most today:" if costly else "No room is at full air today."]
    for each in costly[:_MOST_COSTS]:
        lines.append(f"- {each.heading}, about {show.air(each.cost_cfm)}. {each.cure}.")
    return "\n".join(lines)


def _air(days: list[dt.date], live: LiveState) -> _Air:
    """What the record says was sent on some days, beside design airflow."""
    planner, record = live.snapshot.planner, live.database.record
    zone = planner.campus.zone
    window = start_of(days[0], zone), start_of(days[-1] + ONE_DAY, zone)
    spans, clocks = record.spans(*window), [WallClock(day, zone) for day in days]
    saved = design = recorded = 0.0
    for handler in air_handlers(planner.timetable, days):
        for room in handler.rooms:
            served = record.timeline([room.room_id], spans, *window).served() if spans else []
            for at, (day, clock) in enumerate(zip(days, clocks, strict=True)):
                cfm = design_air(planner.space_on(room.room_id, day)).cfm
                design += cfm * handler.clock.hours_on(at, 0, clock.minute(clock.end))
                for each in (s for s in served if s.start < clock.end and clock.start < s.end):
                    edges = max(each.start, clock.start), min(each.end, clock.end)
                    hours = handler.clock.hours_on(at, *map(clock.minute, edges))
                    saved += hours * (cfm - each.answer.outdoor_air_cfm)
                    recorded += hours * cfm
    return _Air(design - saved, design, design - recorded)
