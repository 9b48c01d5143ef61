"""Reads and writes the exception entries of a controller's Schedule object."""

from functools import partial
from typing import Any

from occupancy.bacnet_client import Controller, Refused

_EXCEPTIONS = "exception-schedule"


async def read_entries(controller: Controller, schedule: int) -> list[Any]:
    return await controller.read_array("schedule", schedule, _EXCEPTIONS)


async def write_entries(
    controller: Controller, schedule: int, entries: list[Any], earlier: list[Any]
) -> None:
    """Write the entries whole, or one by one to a controller that cannot take that much."""
    write = partial(controller.write, "schedule", schedule, _EXCEPTIONS)
    try:
        await write(entries)
        return
    except Refused as refusal:
        if refusal.code:
            raise
    if len(entries) > len(earlier):
        await write(len(entries), 0)
    # In rising order, since an operator's entry only ever moves towards the front.
    for at, entry in enumerate(entries):
        if not same_entries([entry], earlier[at : at + 1]):
            await write(entry, at + 1)
    if len(entries) < len(earlier):
        await write(len(entries), 0)


def same_entries(some: list[Any], others: list[Any]) -> bool:
    """Whether two lists hold the same entries. Order is ignored: a controller may sort them."""
    return sorted(map(_encoded, some)) == sorted(map(_encoded, others))


def _encoded(entry: Any) -> bytes:
    return bytes(entry.encode().encode().pduData)
