"""The sources page, and accepting the bookings that a source has dropped."""

import datetime as dt
import logging
from typing import NamedTuple

from fastapi import Request, Response

from occupancy.bookings.editing import accept_sources, find_source
from occupancy.bookings.source import DateRange
from occupancy.errors import StorageError
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, Live, Now
from service.api.routing import page_router
from service.dashboard.formats import Formats
from service.dashboard.forms import Posted, fingerprint, log_write
from service.dashboard.held import Holding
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
    holdings = [Holding.of(source, timetable, today) for source in sources]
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
        holdings=[each for each in holdings if not each.is_empty],
    )


@writes.post("/accept")
def accept(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    """Show what would lose its air, and let it go once confirmed. A new import asks again."""
    today, name = Formats.of(snapshot.planner.campus).date(now), values.get("source", "")
    try:
        holding, is_accepted = _accept(name, values.get("confirm", ""), today, live)
    except StorageError as error:
        log("storage_failed", logging.ERROR, reason=str(error))
        raise Problem(503, _NOT_WRITTEN) from None
    if is_accepted:
        groups = list(holding.missing_groups)
        log_write(request, "accept", source=holding.name, held=len(holding.bookings), groups=groups)
        live.follow_store()
        return redirect(request, "sources", done="accepted")
    if holding.is_empty:
        return redirect(request, "sources", done="nothing_held")
    confirm = fingerprint(holding)
    return page(request, "confirm_accept", values=values, confirm=confirm, holding=holding)


def _accept(name: str, confirm: str, today: dt.date, live: LiveState) -> tuple[Holding, bool]:
    """What the store holds now, and whether that was confirmed and so let go."""
    store = live.store
    with store.locked(wait_seconds=_LOCK_WAIT_SECONDS):
        timetable = store.timetable(store.timetables.served())
        holding = Holding.of(find_source(timetable, name), timetable, today)
        if is_confirmed := confirm == fingerprint(holding):
            store.serve_timetable(accept_sources(timetable, [name]))
    return holding, is_confirmed
