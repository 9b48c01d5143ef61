"""Brings controllers' schedules in line with their plans."""

import asyncio
import datetime as dt
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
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
from occupancy.meeting import MINUTES_A_DAY
from service.publishing.schedules.entries import (
    LOWEST_PRIORITY,
    MARK_MINUTES,
    Mark,
    date_if_ours,
    day_of,
    includes,
    mark_of,
    new_entry,
)
from service.publishing.schedules.exception_schedule import ExceptionSchedule
from service.publishing.schedules.hindrances import (
    clock_error,
    wrong_clock,
    wrong_states,
    wrong_value,
)
from service.publishing.schedules.on_off import States, find_states
from service.publishing.schedules.plan import ZonePlan
from service.publishing.schedules.wall_clock import (
    WEEKLY_DAY,
    Command,
    Day,
    described,
    for_a_wrong_clock,
    with_fewer_switches,
    without_null,
)

MIN_VALUES_A_DAY = 6
"""The times in one entry that BACnet asks every scheduling controller to hold."""
TEST_ENTRY_AHEAD = dt.timedelta(400)
"""How far ahead lies the entry that tries a mark. It is on all day, in case it is left behind."""


class ExitCode(IntEnum):
    """How a zone's push ended. The command exits with the highest."""

    DONE = 0
    HELD_BACK = terminal.HELD_BACK
    UNREACHABLE = terminal.UNREACHABLE


@dataclass
class PushResult:
    """What came of one zone's push."""

    plan: ZonePlan
    exit_code: ExitCode = ExitCode.UNREACHABLE
    is_changed: bool = False
    """Whether the schedule was written to, or in a dry run would be."""
    days: list[str] = field(default_factory=list)
    """A line for each day: what it holds, and what it held."""
    notes: list[str] = field(default_factory=list)
    hindrances: list[str] = field(default_factory=list)
    """Why the days will not take effect as they are written."""


async def push(
    plans: list[ZonePlan], campus_clock: Callable[[], dt.datetime], dry_run: bool
) -> list[PushResult]:
    """Carry out the plans, side by side, so a controller that is down holds up no other."""
    results = [PushResult(plan) for plan in plans]
    by_controller = defaultdict(list)
    for result in results:
        by_controller[result.plan.address.controller].append(result)
    free_ports = asyncio.Semaphore(CONTROLLERS_AT_ONCE)

    async def visit(pending: list[PushResult]) -> None:
        try:
            async with (
                free_ports,
                asyncio.timeout(MAX_SECONDS_A_CONTROLLER),
                connected(pending[0].plan.address.controller) as controller,
            ):
                clocks = await controller.clock(), campus_clock()
                while pending:
                    await _ZonePush(controller, pending[0], dry_run, *clocks).run()
                    pending.pop(0)
        except Exception as error:  # whatever one controller sends, the others get their runs
            for result in pending:
                result.exit_code = ExitCode.UNREACHABLE
                is_explained = isinstance(error, RoomcastError)
                result.notes.append(str(error) if is_explained else f"It failed with {error!r}.")

    await asyncio.gather(*map(visit, by_controller.values()))
    return results


class _ZonePush:
    """Writes one zone's plan to its schedule, and fills in its result."""

    def __init__(
        self,
        controller: Controller,
        result: PushResult,
        dry_run: bool,
        shown: dt.datetime | None,
        campus_time: dt.datetime,
    ) -> None:
        """`shown` is what the controller's clock showed at `campus_time`."""
        self._controller, self._result, self._dry_run = controller, result, dry_run
        self._plan, self._schedule = result.plan, result.plan.address.schedule
        self._exceptions = ExceptionSchedule(controller, self._schedule, dry_run)
        self._days = self._plan.days
        """The plan, on the controller's clock."""
        if (error := clock_error(shown, campus_time)) != dt.timedelta(0):
            self._days = for_a_wrong_clock(self._days, error or dt.timedelta(0))
            result.hindrances.append(wrong_clock(shown, campus_time))

    async def run(self) -> None:
        result = self._result
        try:
            await self._write_or_withdraw()
        except (Refused, BadInput) as error:
            result.exit_code = ExitCode.HELD_BACK
            result.notes.append(str(error))
        else:
            result.is_changed = self._exceptions.is_changed
            is_whole = self._plan.may_shorten and not result.hindrances
            result.exit_code = ExitCode.DONE if is_whole else ExitCode.HELD_BACK

    async def _write_or_withdraw(self) -> None:
        """Write the plan. If that fails, remove our earlier entries, which could keep a fan off."""
        await self._exceptions.read()
        try:
            await self._write_plan()
        except (Refused, BadInput) as error:
            self._result.days = []
            try:
                await self._exceptions.store([])
            except Refused:
                raise BadInput(f"{error} Roomcast's earlier entries remain: check them.") from None
            raise BadInput(f"{error} The zone is left to its weekly schedule.") from None

    async def _write_plan(self) -> None:
        if not self._plan.days:
            raise BadInput("No room is in this zone. Check its name against the room list.")
        states = await self._states()
        on, off = (f"{float(value):g}" for value in states)
        self._result.notes.append(f"On is {type(states.on).__name__} {on}, and off is {off}.")
        ours = ((date_if_ours(entry), entry) for entry in self._exceptions.entries)
        earlier = {date: day_of(entry, states) for date, entry in ours if date}
        operators = await self._operators_entries()
        # Controllers differ on which of two entries with one priority wins.
        tied = {d for d, own in operators.items() if own[-1].eventPriority == LOWEST_PRIORITY}
        days = {date: day for date, day in self._days.items() if date not in tied}
        if not self._plan.may_shorten:
            days |= {d: tuple(map(max, days[d], earlier[d])) for d in days.keys() & earlier.keys()}
            self._result.notes.append(
                "The store or the database may lack a booking, so no run was shortened."
            )
        days = await self._store_as_far_as_it_can(days, states)
        overruled = {
            date: self._overruled(
                date, [day_of(e, states) for e in own], days.get(date, WEEKLY_DAY)
            )
            for date, own in operators.items()
        }
        await self._check_effect(days | overruled, states)
        for date in sorted({*self._days, *earlier}):
            was, now = (described(each.get(date, WEEKLY_DAY)) for each in (earlier, days))
            self._result.days.append(f"{date}  {now}" + (f"  (was {was})" if was != now else ""))

    def _overruled(self, date: dt.date, operators: list[Day], ours: Day) -> Day:
        """A day as far as it is surely on, once an operator's entries rule. Notes any lost run."""
        ruling = (
            next((each for each in commands if each != Command.WEEKLY), Command.WEEKLY)
            for commands in zip(*operators, ours, strict=True)
        )
        day = tuple(max(each, Command.WEEKLY) for each in ruling)
        lost = tuple(
            Command.ON if needed == Command.ON != given else Command.OFF
            for needed, given in zip(self._days[date], day, strict=True)
        )
        note = f"On {date} an operator's entry comes first"
        if Command.ON in lost:
            self._result.hindrances.append(f"{note}, and lacks the runs {described(lost)}.")
        else:
            self._result.notes.append(f"{note}.")
        return day

    async def _check_effect(self, days: dict[dt.date, Day], states: States) -> None:
        """Add to the hindrances whatever shows that the schedule ignores these days."""
        found = self._result.hindrances
        found += await wrong_states(self._controller, self._schedule, self._plan.days)
        holds_the_days = not (self._dry_run and self._exceptions.is_changed)
        if found or not holds_the_days:
            return
        if sentence := await wrong_value(self._controller, self._schedule, days, states):
            found.append(sentence)

    async def _store_as_far_as_it_can(
        self, days: dict[dt.date, Day], states: States
    ) -> dict[dt.date, Day]:
        """Write the days; or else with fewer switches; or else without NULL too.

        Each only lengthens runs. Trying again also repeats a write that was lost.
        """
        days = {date: day for date, day in days.items() if day != WEEKLY_DAY}
        mark = await self._lasting_mark(min(days), states) if days else Mark.REPEAT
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
                await self._exceptions.store([new_entry(*e, states, mark) for e in attempt.items()])
            except Refused:
                if attempt is plain:
                    raise
            else:
                self._result.notes += [note] if attempt != days else []
                break
        return attempt

    async def _lasting_mark(self, first: dt.date, states: States) -> Mark:
        """A mark that the controller keeps. An entry that lost it would pass for an operator's."""
        if found := next(filter(None, map(mark_of, self._exceptions.entries)), None):
            return found
        test = first + TEST_ENTRY_AHEAD, (Command.ON,) * MINUTES_A_DAY, states
        with suppress(Refused):
            await self._exceptions.store([new_entry(*test, Mark.REPEAT)])
            return Mark.REPEAT
        await self._exceptions.store([new_entry(*test, Mark.LATE_START)])
        return Mark.LATE_START

    async def _states(self) -> States:
        default = await self._controller.read("schedule", self._schedule, "schedule-default")
        try:
            week = await self._controller.read_array("schedule", self._schedule, "weekly-schedule")
        except Refused as refusal:
            if refusal.code != "unknown-property":
                raise
            week = []
        return find_states(default.get_value(), week, self._plan.settings)

    async def _operators_entries(self) -> dict[dt.date, list[Any]]:
        """The operators' entries on each planned day that has any, highest priority first."""
        found = defaultdict(list)
        for entry in sorted(self._exceptions.entries, key=lambda each: each.eventPriority):
            if date_if_ours(entry) or not entry.listOfTimeValues:
                continue
            dates = await self._dates_of(entry)
            for day in self._days:
                if any(includes(each, day) for each in dates):
                    found[day].append(entry)
        return dict(sorted(found.items()))

    async def _dates_of(self, entry: Any) -> list[Any]:
        """An entry's dates and patterns: its own, or those of the calendar that it names."""
        if entry.period.calendarEntry:
            return [entry.period.calendarEntry]
        _, calendar = entry.period.calendarReference
        try:
            return list(await self._controller.read("calendar", calendar, "date-list"))
        except Refused as refusal:
            if entry.eventPriority == LOWEST_PRIORITY and refusal.code != "unknown-object":
                raise
            return []
