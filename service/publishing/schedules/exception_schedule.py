"""Keeps Roomcast's entries in a Schedule object's `Exception_Schedule`, beside all others."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from occupancy.bacnet_client import Controller, Refused
from service.publishing.schedules.entries import date_if_ours, empty_entry, single_date

_EXCEPTIONS = "exception-schedule"


class ExceptionSchedule:
    """One schedule's entries. Those that are not Roomcast's are written back as they were read."""

    def __init__(self, controller: Controller, schedule: int, dry_run: bool) -> None:
        self._controller, self._schedule, self._dry_run = controller, schedule, dry_run
        self.entries: list[Any] = []
        """What it held when last read."""
        self.is_changed = False
        """Whether it was written to, or in a dry run would be."""
        self._unmarked: set[bytes] = set()
        """Entries of Roomcast's that the controller has just stripped of their mark."""

    async def read(self) -> None:
        self.entries = await self._controller.read_array("schedule", self._schedule, _EXCEPTIONS)

    async def store(self, ours: Sequence[Any]) -> None:
        """Put these in place of Roomcast's entries, and read the schedule back.

        An array whose length is fixed has its empty entries filled, and gets them back.
        """
        if not self._dry_run:  # an operator may have saved an entry since
            await self.read()
        others = [e for e in self.entries if not (date_if_ours(e) or _encoded(e) in self._unmarked)]
        length, wanted = len(self.entries), [*others, *ours]
        if same_entries(wanted, self.entries):
            return
        if not self._dry_run:
            try:
                await self._write_and_check(wanted, ours)
            except Refused:
                used = [entry for entry in wanted if entry.listOfTimeValues]
                if len(wanted) == length or len(used) > length:
                    raise
                await self._write_and_check([*used, *[empty_entry()] * (length - len(used))], ours)
        self.is_changed = True

    async def _write_and_check(self, entries: list[Any], ours: Sequence[Any]) -> None:
        before, dates = set(map(_encoded, self.entries)), set(map(date_if_ours, ours))
        try:
            await self._write(entries)
        finally:
            await self.read()
            self._unmarked |= {
                _encoded(e) for e in self.entries if single_date(e) in dates
            } - before
        if not same_entries(entries, self.entries):
            raise Refused("keep the entries", "it read back something else")

    async def _write(self, entries: list[Any]) -> None:
        """Write the entries whole, or one by one to a controller that cannot take that much."""
        write = partial(self._controller.write, "schedule", self._schedule, _EXCEPTIONS)
        try:
            await write(entries)
            return
        except Refused as refusal:
            if refusal.code:
                raise
        if len(entries) > len(self.entries):
            await write(len(entries), 0)
        # In rising order, since an operator's entry only ever moves towards the front.
        for at, entry in enumerate(entries):
            if not same_entries([entry], self.entries[at : at + 1]):
                await write(entry, at + 1)
        if len(entries) < len(self.entries):
            await write(len(entries), 0)


def same_entries(some: Sequence[Any], others: Sequence[Any]) -> bool:
    """Whether two lists command the same. Order is ignored, since a controller may sort them."""
    one, other = (
        sorted(_encoded(e) for e in each if e.listOfTimeValues) for each in (some, others)
    )
    return one == other


def _encoded(entry: Any) -> bytes:
    return bytes(entry.encode().encode().pduData)
