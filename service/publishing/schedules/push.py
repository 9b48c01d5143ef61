"""Brings controllers' schedules in line with their plans."""

import asyncio
import datetime as dt
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from occupancy import terminal
from occupancy.bacnet_client import (
    CONTROLLERS_AT_ONCE,
    MAX_SECONDS_A_CONTROLLER,
    Controller,
    Refused,
    connected,
)
from occupancy.errors import BadInput, RoomcastError
from service.publishing.schedules.entries import (
    LOWEST_PRIORITY,
    MARK_MINUTES,
    date_if_ours,
    day_of,
    includes,
    new_entry,
)
from service.publishing.schedules.exceptions import read_entries, same_entries, write_entries
from service.publishing.schedules.on_off import States, find_states
from service.publishing.schedules.plan import ZonePlan
from service.publishing.schedules.wall_clock import (
    WEEKLY_DAY,
    Day,
    described,
    with_fewer_switches,
    without_null,
)

MIN_VALUES_A_DAY = 6
"""What BACnet asks every scheduling controller to hold in one entry."""
MAX_CLOCK_ERROR = dt.timedelta(minutes=5)


class Status(IntEnum):
    """Each is also the command's exit code."""

    DONE = 0
    HELD_BACK = terminal.HELD_BACK
    UNREACHABLE = terminal.UNREACHABLE


@dataclass
class Outcome:
    plan: ZonePlan
    status: Status = Status.UNREACHABLE
    is_changed: bool = False
    """Whether the schedule was written to, or in a dry run would be."""
    days: list[str] = field(default_factory=list)
    """A line for each day: what it holds, and what it held."""
    notes: list[str] = field(default_factory=list)


async def push(
    plans: list[ZonePlan], campus_clock: Callable[[], dt.datetime], dry_run: bool
) -> list[Outcome]:
    """Carry out the plans, side by side, so a controller that is down holds up no other."""
    outcomes = [Outcome(plan) for plan in plans]
    by_controller = defaultdict(list)
    for outcome in outcomes:
        by_controller[outcome.plan.address.controller].append(outcome)
    free_ports = asyncio.Semaphore(CONTROLLERS_AT_ONCE)

    async def visit(pending: list[Outcome]) -> None:
        try:
            async with (
                free_ports,
                asyncio.timeout(MAX_SECONDS_A_CONTROLLER),
                connected(pending[0].plan.address.controller) as controller,
            ):
                clock_notes = _clock_notes(await controller.clock(), campus_clock())
                while pending:
                    pending[0].notes += clock_notes
                    await _push_zone(controller, pending[0], dry_run)
                    pending.pop(0)
        except Exception as error:  # whatever one controller sends, the others get their runs
            for outcome in pending:
                outcome.status = Status.UNREACHABLE
                is_explained = isinstance(error, RoomcastError)
                outcome.notes.append(str(error) if is_explained else f"It failed with {error!r}.")

    await asyncio.gather(*map(visit, by_controller.values()))
    return outcomes


async def _push_zone(controller: Controller, outcome: Outcome, dry_run: bool) -> None:
    outcome.status = Status.DONE
    try:
        await _Update(controller, outcome, dry_run).run()
    except (Refused, BadInput) as error:
        outcome.status = Status.HELD_BACK
        outcome.notes.append(str(error))


class _Update:
    """One schedule's update. Entries that are not Roomcast's are always written back as read."""

    def __init__(self, controller: Controller, outcome: Outcome, dry_run: bool) -> None:
        self._controller, self._outcome, self._dry_run = controller, outcome, dry_run
        self._plan, self._schedule = outcome.plan, outcome.plan.address.schedule
        self._entries: list[Any] = []
        """What the schedule held when last read."""

    async def run(self) -> None:
        """Write the plan. If that fails, remove our earlier entries, which could keep a fan off."""
        self._entries = await read_entries(self._controller, self._schedule)
        try:
            await self._write_plan()
        except (Refused, BadInput) as error:
            self._outcome.days = []
            try:
                await self._store([])
            except Refused:
                raise BadInput(f"{error} Roomcast's earlier entries remain: check them.") from None
            raise BadInput(f"{error} The zone is left to its weekly schedule.") from None

    async def _write_plan(self) -> None:
        if not self._plan.days:
            raise BadInput("No room is in this zone. Check its name against the room list.")
        states = await self._states()
        on, off = (f"{float(value):g}" for value in states)
        self._outcome.notes.append(f"On is {type(states.on).__name__} {on}, and off is {off}.")
        earlier = {
            date: day_of(entry, states) for entry in self._entries if (date := date_if_ours(entry))
        }
        days = await self._free_days()
        if not self._plan.may_shorten:
            days |= {d: tuple(map(max, days[d], earlier[d])) for d in days.keys() & earlier.keys()}
            self._outcome.notes.append(
                "The store or the database may lack a booking, so no run was shortened."
            )
            self._outcome.status = Status.HELD_BACK
        days = await self._store_as_far_as_it_can(days, states)
        for date in sorted({*self._plan.days, *earlier}):
            was, now = (described(each.get(date, WEEKLY_DAY)) for each in (earlier, days))
            self._outcome.days.append(f"{date}  {now}" + (f"  (was {was})" if was != now else ""))

    async def _store_as_far_as_it_can(
        self, days: dict[dt.date, Day], states: States
    ) -> dict[dt.date, Day]:
        """Write the days; or else with fewer switches; or else without NULL too.

        Each only lengthens runs. Trying again also repeats a write that was lost.
        """
        days = {date: day for date, day in days.items() if day != WEEKLY_DAY}
        max_switches = MIN_VALUES_A_DAY - len(MARK_MINUTES)
        fewer = {date: with_fewer_switches(day, max_switches) for date, day in days.items()}
        plain = {
            date: with_fewer_switches(without_null(d), max_switches) for date, d in days.items()
        }
        notes = (
            "",
            "It holds few times a day, so short stops are run through.",
            "It takes no NULL, so it is on wherever its weekly schedule would be left in charge.",
        )
        for attempt, note in zip((days, fewer, plain), notes, strict=True):
            try:
                await self._store([new_entry(*each, states) for each in attempt.items()])
            except Refused:
                if attempt is plain:
                    raise
            else:
                self._outcome.notes += [note] if attempt != days else []
                break
        return attempt

    async def _states(self) -> States:
        default = await self._controller.read("schedule", self._schedule, "schedule-default")
        try:
            week = await self._controller.read_array("schedule", self._schedule, "weekly-schedule")
        except Refused as refusal:
            if refusal.code != "unknown-property":
                raise
            week = []
        return find_states(default.get_value(), week, self._plan.settings)

    async def _free_days(self) -> dict[dt.date, Day]:
        """The planned days, but for those with an operator's entry of the same priority.

        Controllers differ on which of two such entries wins.
        """
        days = dict(self._plan.days)
        for entry in self._entries:
            if date_if_ours(entry) or not entry.listOfTimeValues:
                continue
            dates = await self._dates_of(entry)
            for day in self._plan.days:
                if any(includes(each, day) for each in dates):
                    hours = described(self._plan.days[day])
                    note = f"On {day} an operator's entry comes first. The zone needs: {hours}."
                    self._outcome.notes.append(note)
                    if entry.eventPriority == LOWEST_PRIORITY:
                        days.pop(day, None)
        return days

    async def _dates_of(self, entry: Any) -> list[Any]:
        if entry.period.calendarEntry:
            return [entry.period.calendarEntry]
        _, calendar = entry.period.calendarReference
        try:
            return list(await self._controller.read("calendar", calendar, "date-list"))
        except Refused as refusal:
            if entry.eventPriority == LOWEST_PRIORITY and refusal.code != "unknown-object":
                raise
            return []

    async def _store(self, ours: list[Any]) -> None:
        """Put these in place of Roomcast's entries, and read the schedule back."""
        if not self._dry_run:  # an operator may have saved an entry since
            self._entries = await read_entries(self._controller, self._schedule)
        wanted = [entry for entry in self._entries if not date_if_ours(entry)] + ours
        if same_entries(wanted, self._entries):
            return
        if not self._dry_run:
            await write_entries(self._controller, self._schedule, wanted, self._entries)
            self._entries = await read_entries(self._controller, self._schedule)
            if not same_entries(wanted, self._entries):
                raise Refused("keep the entries", "it read back something else")
        self._outcome.is_changed = True


def _clock_notes(shown: dt.datetime | None, campus_time: dt.datetime) -> list[str]:
    if shown is None or abs(shown - campus_time.replace(tzinfo=None)) <= MAX_CLOCK_ERROR:
        return []
    return [
        f"The controller's clock shows {shown:%Y-%m-%d %H:%M} and the campus's "
        f"{campus_time:%Y-%m-%d %H:%M}. Set it, or every run will be off by as much."
    ]
