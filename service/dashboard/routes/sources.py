"""The sources page, and accepting the bookings that a source has dropped."""

import datetime as dt
import logging
from typing import NamedTuple

from fastapi import Request, Response

from occupancy.bookings import holds
from occupancy.bookings.source import DateRange
from occupancy.errors import StorageError
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, Live, Now
from service.api.routing import page_router
from service.dashboard.formats import Formats
from service.dashboard.forms import Posted, Values, fingerprint, log_write
from service.dashboard.rendering import page, redirect
from service.logs import log
from service.problems import Problem
from service.source_status import SourceStatus, source_statuses
from service.state.live import LiveState

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)

_LOCK_WAIT_SECONDS = 3
_NOT_WRITTEN = (
    "The store could not be changed: another job is writing to it, or it is read-only here. "
    "Try again, or run `roomcast sources accept` where the imports run."
)


class _Listed(NamedTuple):
    status: SourceStatus
    days: DateRange | None


@router.get("/sources")
def sources_page(request: Request, snapshot: CampusSnapshot, now: Now) -> Response:
    timetable, campus = snapshot.planner.timetable, snapshot.planner.campus
    today, sources = Formats.of(campus).date(now), timetable.sources.values()
    days = map(timetable.calendar.days_of, sources)
    listed = list(map(_Listed, source_statuses(timetable, now), days))
    expected = [
        *(name for name, term in campus.terms.items() if today <= term.end),
        *(name for each in campus.periods.values() if today <= each.end for name in each.sources),
        *campus.feeds,
    ]
    return page(
        request,
        "sources",
        current=[each for each in listed if each.status["current"]],
        past=[each for each in reversed(listed) if not each.status["current"]],
        missing=[name for name in dict.fromkeys(expected) if name not in timetable.sources],
        held=holds.holds_by_source(timetable, today),
        over_budget={source.label for source in sources if source.last_sound},
    )


@writes.post("/accept")
def accept(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    """Show what would lose its air, and let it go once confirmed. A new import asks again."""
    today = Formats.of(snapshot.planner.campus).date(now)
    try:
        chosen, is_accepted = _accept(values, today, live)
    except StorageError as error:
        log("storage_failed", logging.ERROR, reason=str(error))
        raise Problem(503, _NOT_WRITTEN) from None
    if not chosen:
        return redirect(request, "sources", done="nothing_held")
    if is_accepted:
        facts = {"source": chosen[0].source, "held": len(chosen), "only": values.get("only", "")}
        log_write(request, "accept", **facts)
        live.follow_store()
        return redirect(request, "sources", done="accepted")
    confirm = fingerprint(chosen)
    return page(request, "confirm_accept", values=values, confirm=confirm, chosen=chosen)


def _accept(values: Values, today: dt.date, live: LiveState) -> tuple[list[holds.Hold], bool]:
    """What the form chooses of the store's holds, and whether that was confirmed and so let go."""
    store, only = live.store, values.get("only")
    with store.locked(wait_seconds=_LOCK_WAIT_SECONDS):
        timetable = store.timetable(store.timetables.served())
        name = holds.source_label(timetable, values.get("source", ""))
        own = holds.holds_by_source(timetable, today).get(name, [])
        chosen = [each for each in own if (each.id == only if only else each.is_lost)]
        if is_confirmed := bool(chosen) and values.get("confirm") == fingerprint(chosen):
            store.serve_timetable(holds.accept(timetable, [name], [only] if only else ()))
    return chosen, is_confirmed
