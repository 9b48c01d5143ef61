"""A zone with a schedule, and `roomcast schedules push` on a clock that tests set."""

import asyncio
import datetime as dt
from types import SimpleNamespace

from bacpypes3.primitivedata import Enumerated

from service.publishing.schedules import command
from service.publishing.schedules.entries import date_if_ours, day_of
from service.publishing.schedules.wall_clock import Command, stretches
from tests.occupancy.forecast.one_room import meeting, moment
from tests.occupancy.ventilation.zoned import campus
from tests.service.publishing.bacnet_peers import (
    CLOCK,
)

ON, OFF = Enumerated(1), Enumerated(0)
UNDECLARED = {"timetable_complete": False, "max_timetable_age_days": 14}
CLASSES = (meeting("MTWRFSU", "09:00", "10:00", 30), meeting("MTWRFSU", "23:00", "01:30", 30))


def zone_at(port, *meetings, zone=None, **more):
    own = {"schedule": f"12001:5@127.0.0.1:{port}", "stop_when_vacant": True} | (zone or {})
    return campus(*meetings or CLASSES, zone=own, **more)


def live_at(known, now, hours_ahead=0):
    """It also sets the controllers' clocks."""
    CLOCK.shown = dt.datetime.fromisoformat(f"2025-{now}") + dt.timedelta(hours=hours_ahead)
    live = SimpleNamespace(snapshot=known, timetable=True, troubles={}, clock=lambda: moment(now))
    live.follow_store = live.follow_database = lambda **_: None
    return live


async def push(known, now="09-08T05:00", dry_run=False, hours_ahead=0):
    """The exit code of one push."""
    return await asyncio.to_thread(command.push_once, live_at(known, now, hours_ahead), dry_run)


def hours_of(written, states):
    return [each[:2] for each in stretches(day_of(written, states)) if each.command == Command.ON]


def our_days(held):
    return [f"{day:%m-%d}" for each in held.exceptionSchedule if (day := date_if_ours(each))]
