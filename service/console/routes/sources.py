"""The sources page, and accepting the bookings that a source has dropped."""

import shlex
from typing import NamedTuple

from fastapi import Request, Response

from occupancy.bookings import holds
from occupancy.bookings.source import DateRange
from occupancy.bookings.timetable import Timetable
from occupancy.storage.booked_rooms import refuse_to_strand
from service.answers.source_status import SourceStatus, source_statuses
from service.console.decision_forms import guessed_laboratories, unknown_places
from service.console.formats import Formats, by_number
from service.console.forms import Posted, fingerprint, log_write
from service.console.rendering import page, redirect
from service.console.store_writes import change_timetable
from service.web.access import Access, operator_name
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)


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
        places=unknown_places(timetable),
        laboratories=guessed_laboratories(timetable),
        room_ids=sorted(timetable.rooms, key=by_number),
        faults=[each for each in snapshot.faults if each.source],
        over_budget={source.label for source in sources if source.last_sound},
    )


@writes.post("/accept")
def accept(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, values: Posted
) -> Response:
    """Show what would lose its air, and let it go once confirmed. A new import asks again."""
    today, only = Formats.of(snapshot.planner.campus).date(now), values.get("only", "")
    name = holds.source_label(snapshot.planner.timetable, values.get("source", ""))

    def change(timetable: Timetable) -> Timetable | Response:
        own = holds.holds_by_source(timetable, today).get(name, [])
        if not (chosen := [each for each in own if (each.id == only if only else each.is_lost)]):
            return redirect(request, "sources", done="nothing_held")
        if values.get("confirm") != (confirm := fingerprint(chosen)):
            return page(request, "confirm_accept", values=values, confirm=confirm, chosen=chosen)
        accepted = holds.accept(timetable, [name], [only] if only else ())
        refuse_to_strand(live.database, timetable, accepted, now)
        return holds.with_acceptance_noted(accepted, timetable, now, operator_name(request))

    command = shlex.join(["roomcast", "sources", "accept", name, *["--only", only] * bool(only)])
    if asked := change_timetable(live, change, f"run `{command}`"):
        return asked
    log_write(request, "accept", source=name, only=only)
    return redirect(request, "sources", done="accepted")
