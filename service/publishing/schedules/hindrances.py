"""Finds what keeps a schedule from acting on its entries: its clock, its state or its value."""

import asyncio
import datetime as dt
from collections.abc import Iterable
from typing import Any

from occupancy.bacnet_client import Controller, Refused
from service.publishing.schedules.entries import is_within
from service.publishing.schedules.on_off import States
from service.publishing.schedules.wall_clock import WEEKLY_DAY, Command, Day

MAX_CLOCK_ERROR = dt.timedelta(minutes=5)
SETTLING_SECONDS = (0.2, 0.8, 2)
"""The pauses in which a schedule may still work out its present value."""

_FLAGS = {1: "is in fault", 2: "is overridden"}


def clock_error(shown: dt.datetime | None, campus_time: dt.datetime) -> dt.timedelta | None:
    """How far a controller's clock is ahead: 0 if it is near enough, and None if it is not set."""
    if shown is None:
        return None
    error = shown - campus_time.replace(tzinfo=None)
    if abs(error) <= MAX_CLOCK_ERROR:
        return dt.timedelta(0)
    # Rounded, so that each push writes the same entries.
    return round(error / MAX_CLOCK_ERROR) * MAX_CLOCK_ERROR


def wrong_clock(shown: dt.datetime | None, campus_time: dt.datetime) -> str:
    """A sentence for the operator of a controller whose clock is off, or not set."""
    return (
        f"The controller's clock shows {f'{shown:%Y-%m-%d %H:%M}' if shown else 'no time'} and the "
        f"campus's {campus_time:%Y-%m-%d %H:%M}. Set it. Until then, nothing is switched off."
    )


async def wrong_states(
    controller: Controller, schedule: int, dates: Iterable[dt.date]
) -> list[str]:
    """What in a schedule's state keeps it from acting on these dates."""

    async def read(name: str, default: Any) -> Any:
        return await controller.read_or("schedule", schedule, name, default)

    states = ["is out of service"] if await read("out-of-service", False) else []
    flags = list(await read("status-flags", ()))
    states += [state for at, state in _FLAGS.items() if any(flags[at : at + 1])]
    if reliability := await read("reliability", 0):
        states.append(f"reports {reliability}")
    period = await read("effective-period", None)
    if outside := [date for date in dates if period and not is_within(period, date)]:
        states.append(f"is outside its Effective_Period on {outside[0]}")
    return [f"The schedule {state}, so it ignores its entries." for state in states]


async def wrong_value(
    controller: Controller, schedule: int, days: dict[dt.date, Day], states: States
) -> str:
    """A sentence if the present value is known to differ from what these days command."""
    for pause in (0, *SETTLING_SECONDS):
        await asyncio.sleep(pause)
        try:
            value = (await controller.read("schedule", schedule, "present-value")).get_value()
        except Refused:
            return ""
        command = _steady_command(days, await controller.clock())
        wanted = {Command.ON: states.on, Command.OFF: states.off}.get(command)
        if wanted is None or value == wanted:
            return ""
    return (
        f"The schedule should be {command.name.lower()} now, but its present value is not. If the "
        "next push says so too, the controller does not act on exceptions."
    )


def _steady_command(days: dict[dt.date, Day], now: dt.datetime | None) -> Command:
    """The command now; or none, within a minute of a switch."""
    near = [now + dt.timedelta(minutes=step) for step in (-1, 0, 1)] if now else []
    commands = {days.get(at.date(), WEEKLY_DAY)[60 * at.hour + at.minute] for at in near}
    return commands.pop() if len(commands) == 1 else Command.WEEKLY
