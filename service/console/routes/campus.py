"""The first page, and the timeline of rooms by itself."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import Depends, Query, Request, Response

from occupancy.campus.rooms import Room
from occupancy.forecast.snapshot import Snapshot
from occupancy.forecast.warnings import DOUBTS
from service.answers.agenda import is_booked
from service.console import attention
from service.console.days import room_days, rooms_now, totals
from service.console.formats import Formats
from service.console.forms import Day
from service.console.recent_audit import recent_audit
from service.console.rendering import page
from service.console.search import matching, suggestions
from service.console.timeline import timeline
from service.requests import fields
from service.requests.problems import wrong_field
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router = page_router(Access.READ)
ROUTERS = (router,)


def _chosen_rooms(
    snapshot: CampusSnapshot,
    now: Now,
    day: Day,
    q: Annotated[str, Query(max_length=fields.MAX_TEXT)] = "",
    only: Literal["", "booked", "full"] = "",
    cause: str = "",
    page: int = 1,
) -> dict[str, Any]:
    """The timeline of the rooms that the query asks for."""
    if cause and cause not in DOUBTS:
        raise wrong_field("cause", "It is not a reason for full air.")
    rooms = matching(list(snapshot.planner.timetable.rooms.values()), q, day, snapshot)
    like = suggestions(q, day, snapshot) if q and not rooms else []
    if cause or only == "full":
        rooms = _at_full_air(rooms, cause, day, now, snapshot)
    elif only == "booked":
        rooms = [room for room in rooms if is_booked(room, day, snapshot)]
    return {"timeline": timeline(rooms, day, page, now, snapshot), "cause": cause, "like": like}


ChosenRooms = Annotated[dict[str, Any], Depends(_chosen_rooms)]


@router.get("/")
def campus_page(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, chosen: ChosenRooms
) -> Response:
    planner, show = snapshot.planner, Formats.of(snapshot.planner.campus)
    today = show.date(now)
    days = room_days(planner.directory.separate_rooms, today, snapshot)
    audit = recent_audit(live, now)
    concerns = [
        *(attention.short_of_air(audit, show) if audit else ()),
        *attention.high_co2(days, now, snapshot),
        *(attention.exceedances(audit, snapshot.stuck_co2, show) if audit else ()),
        *attention.full_air(days, now),
        *attention.aging_sources(planner.timetable, now),
        *attention.held(planner.timetable, today),
        *attention.doubted_counters(planner.model.doubted_counters, today),
    ]
    return page(
        request,
        "campus",
        totals=totals(days, rooms_now(days, now, snapshot)),
        concerns=attention.in_order_of_urgency(concerns),
        max_findings=attention.MAX_FINDINGS,
        is_audited=audit is not None,
        troubles=list(live.troubles),
        under_way=[o for o in live.overrides.values() if not o.room_id and o.start <= now < o.end],
        **chosen,
    )


@router.get("/rooms")
@router.get("/rooms/")
def rooms_page(request: Request, chosen: ChosenRooms) -> Response:
    return page(request, "rooms", **chosen)


def _at_full_air(
    rooms: Sequence[Room], cause: str, day: dt.date, now: int, snapshot: Snapshot
) -> list[Room]:
    """The rooms at full air at some time of a day. Today, what is over does not count."""
    since = now if Formats.of(snapshot.planner.campus).date(now) == day else 0
    return [
        each.room
        for each in room_days(rooms, day, snapshot)
        if any(cause in ("", code) and since < spell.until for code, spell in each.full_air.items())
    ]
