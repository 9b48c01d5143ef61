"""How a page stores an override, or changes the timetable."""

import logging
from collections.abc import Callable

from fastapi import Request, Response

from occupancy.bookings.overrides import Override
from occupancy.bookings.timetable import Timetable
from occupancy.errors import StorageError
from service.changes.overrides import put_override
from service.console.forms import log_write
from service.logs import log
from service.requests.problems import Problem
from service.state.live import LiveState
from service.web.access import operator_name

_LOCK_WAIT_SECONDS = 10


def store_override(request: Request, action: str, override: Override, live: LiveState) -> None:
    """Store an override under the operator's name, and log that as `action`."""
    log_write(request, action, **put_override(override, operator_name(request), live))


def change_timetable(
    live: LiveState, change: Callable[[Timetable], Timetable | Response], instead: str
) -> Response | None:
    """Store what `change` makes of the newest timetable, unless it gives a page to show first.

    `instead` says what to do where the store is read-only.
    """
    store = live.store
    if not store.is_writable:
        raise Problem(409, f"The store is read-only here. Where the imports run, {instead}.")
    try:
        with store.locked(wait_seconds=_LOCK_WAIT_SECONDS):
            changed = change(store.timetable(store.timetables.served()))
            if isinstance(changed, Response):
                return changed
            store.serve_timetable(changed)
    except StorageError as error:
        log("storage_failed", logging.ERROR, reason=str(error))
        detail = "The store could not be changed: another job is writing to it, or it is failing."
        raise Problem(503, f"{detail} Try again, or {instead}.") from None
    live.follow_store()
    return None
