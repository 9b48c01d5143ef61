"""What each schedule that campus.toml names should hold."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from occupancy.campus.moments import ONE_DAY, days_from, on_the_clock
from occupancy.campus.rooms import Room
from occupancy.campus.settings.bacnet import ScheduleAddress, parse_schedule
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.errors import BadInput
from occupancy.forecast.snapshot import FAULT, Snapshot
from occupancy.meeting import MINUTES_A_DAY
from occupancy.ventilation.fans import FanHours
from occupancy.ventilation.schedule import NEEDS_TIMEZONE, as_runs
from occupancy.ventilation.spans import Span, joined_spans
from service.answers.rooms import periods_of
from service.answers.totals import run_times
from service.publishing.schedules.wall_clock import Command, Day, minutes_within

DAYS_WRITTEN = 3


@dataclass(frozen=True)
class ZonePlan:
    zone: str
    settings: ZoneSettings
    address: ScheduleAddress
    days: dict[dt.date, Day]
    """Empty for a zone without rooms, which is handed back to its weekly schedule."""
    may_shorten: bool
    """False while bookings may be missing. The runs that were written earlier then stay too."""


def plans(snapshot: Snapshot, now: int, has_every_booking: bool) -> list[ZonePlan]:
    """A plan for each zone that names a schedule."""
    planner = snapshot.planner
    campus = planner.campus
    if not campus.timezone:
        raise BadInput(NEEDS_TIMEZONE)
    today = on_the_clock(now, campus.zone).date()
    found = []
    for name, settings in campus.zones.items():
        if not settings.schedule:
            continue
        rooms = planner.directory.zone(name)
        days = _days(rooms, settings, today, snapshot) if rooms else {}
        address = parse_schedule(settings.schedule)
        found.append(ZonePlan(name, settings, address, days, has_every_booking))
    if not found:
        raise BadInput(
            'No zone names a schedule. Add `schedule = "12001:5@10.4.2.30"` under [zones.NAME] in '
            "campus.toml, and run `roomcast import --campus campus.toml`."
        )
    return found


def _days(
    rooms: Sequence[Room], settings: ZoneSettings, today: dt.date, snapshot: Snapshot
) -> dict[dt.date, Day]:
    """A zone's commands for each day that is written: on during its runs, and off between them.

    While any room is in doubt, it is on if a room is in use, and else left to the weekly schedule.
    """
    zone, min_off = snapshot.planner.campus.zone, settings.min_off_minutes
    near = list(days_from(today - ONE_DAY, today + DAYS_WRITTEN * ONE_DAY))
    periods, unzoned = (
        [each for day in near for room in some for each in periods_of(room, day, snapshot)]
        for some in (rooms, snapshot.planner.directory.may_also_serve(rooms))
    )
    used = [Span(p.start, p.end) for p in periods + unzoned if p.is_in_use or FAULT in p.doubts]
    # From the full hour, or else each sync of a feed would move the time at which it goes stale.
    doubted = [
        Span(each.start if each.is_in_use else _full_hour(each.start, zone), each.end)
        for each in periods
        if each.doubts
    ]
    in_use = as_runs([FanHours(used, [])], settings)
    runs, doubts = run_times(rooms, today, DAYS_WRITTEN, snapshot), joined_spans(doubted)
    days = {}
    for date in days_from(today, today + (DAYS_WRITTEN - 1) * ONE_DAY):
        on = minutes_within(runs, date, zone, min_off) - minutes_within(doubts, date, zone, 0)
        on |= minutes_within(in_use, date, zone, min_off)
        not_off = minutes_within([*runs, *doubts], date, zone, min_off)
        days[date] = tuple(
            Command.ON if minute in on else Command.WEEKLY if minute in not_off else Command.OFF
            for minute in range(MINUTES_A_DAY)
        )
    return days


def _full_hour(moment: int, zone: dt.tzinfo) -> int:
    return int(on_the_clock(moment, zone).replace(minute=0, second=0).timestamp())
