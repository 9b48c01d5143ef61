"""The overrides that a new one may have been meant to replace."""

from typing import Any

from fastapi import Request

from occupancy.bookings.overrides import Override
from service.state.live import LiveState

_JUST_MADE_SECONDS = 15 * 60
_MAX_ALIKE = 5


def alike(override: Override, live: LiveState) -> list[Override]:
    """Those of its kind that share a room with it, and that overlap it or were just made."""
    directory, now = live.snapshot.planner.directory, live.clock()
    room_ids = set(override.room_ids(directory))
    return [
        each
        for each in sorted(live.overrides.values(), key=lambda each: (each.start, each.id))
        if each.id != override.id and now < each.end
        if (each.closed, each.full_air) == (override.closed, override.full_air)
        if (each.start < override.end and override.start < each.end)
        or now - each.made < _JUST_MADE_SECONDS
        if not room_ids.isdisjoint(each.room_ids(directory))
    ][:_MAX_ALIKE]


def just_stored(request: Request, live: LiveState) -> dict[str, Any]:
    """For the banner after a write: the override that the query names, and those like it."""
    stored = live.overrides.get(request.query_params.get("id", ""))
    return {"stored": stored, "alike": alike(stored, live) if stored else []}
