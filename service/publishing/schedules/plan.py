"""What each schedule that campus.toml names should hold."""

import datetime as dt
from dataclasses import dataclass

from occupancy.campus.moments import ONE_DAY, on_the_clock
from occupancy.campus.settings.plant import ScheduleAddress, ZoneSettings, parse_schedule
from occupancy.errors import BadInput
from occupancy.forecast.snapshot import Snapshot
from occupancy.ventilation.schedule import NEEDS_TIMEZONE
from service.publishing.schedules.wall_clock import Hours, on_the_wall_clock
from service.totals import run_times

DAYS_WRITTEN = 3


@dataclass(frozen=True)
class ZonePlan:
    zone: str
    settings: ZoneSettings
    address: ScheduleAddress
    days: dict[dt.date, Hours]
    """Empty for a zone without rooms, which is handed back to its weekly schedule."""
    may_shorten: bool
    """False while bookings may be missing. The runs that were written earlier then stay too."""


def plans(snapshot: Snapshot, now: int, has_every_booking: bool) -> list[ZonePlan]:
    planner = snapshot.planner
    campus = planner.campus
    if not campus.timezone:
        raise BadInput(NEEDS_TIMEZONE)
    today = on_the_clock(now, campus.zone).date()
    found = []
    for name, settings in campus.zones.items():
        if not settings.schedule:
            continue
        days = {}
        if rooms := planner.directory.zone(name):
            runs = run_times(rooms, today, DAYS_WRITTEN, snapshot)
            for day in (today + offset * ONE_DAY for offset in range(DAYS_WRITTEN)):
                days[day] = on_the_wall_clock(runs, day, campus.zone, settings.min_off_minutes)
        address = parse_schedule(settings.schedule)
        found.append(ZonePlan(name, settings, address, days, has_every_booking))
    if not found:
        raise BadInput(
            'No zone names a schedule. Add `schedule = "12001:5@10.4.2.30"` under [zones.NAME] in '
            "campus.toml, and run `roomcast import --campus campus.toml`."
        )
    return found
