"""The dashboard's routes. They run in threads, so that a large campus delays no forecast."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import TypeAdapter

from occupancy.campus.moments import ONE_DAY, on_the_clock, start_of
from occupancy.errors import BadInput, StorageError
from occupancy.forecast.snapshot import day_schedule
from occupancy.sensors.readings import Count
from occupancy.storage.store import CLASS_COUNTS, REPORT
from service import fields
from service.answers import room_forecast, scheduled
from service.api.access import Access
from service.api.dependencies import NOT_READY, CampusSnapshot, Live, ModelSnapshot, Now, find_room
from service.api.routing import page_router
from service.bodies import validated
from service.classes import ClassQuestion, answer_classes
from service.dashboard import words
from service.dashboard.chart import chart
from service.problems import Problem
from service.state.live import LiveState
from service.totals import total

if TYPE_CHECKING:
    from jinja2 import Environment

router = page_router(Access.READ)
ROUTERS = (router,)

_CLASS = TypeAdapter(ClassQuestion)
_POLICY = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:; form-action 'self'"
}
_FORM = {
    "room_id": "Room",
    "room_capacity": "Seats, if it is not a known room",
    "subject": "Subject",
    "course_number": "Course number",
    "acad_group": "Academic group",
    "level": "Level",
    "start_time": "Start time",
    "enrollment_cap": "Section cap",
    "enrollment": "Enrolment, once settled",
    "date": "Date",
}


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader

    templates = Environment(
        loader=PackageLoader("service.dashboard"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["words"] = words
    templates.filters["whole"] = "{:,.0f}".format
    templates.filters["percent"] = "{:.1%}".format
    return templates


def _page(request: Request, name: str, status: int = 200, **values: Any) -> Response:
    """Links are relative, so that the pages work under a proxy's prefix."""
    home = "../" * (request.scope["path"].count("/") - 1) or "./"
    html = _templates().get_template(f"{name}.html").render(home=home, **values)
    return HTMLResponse(html, status, _POLICY)


def error_page(request: Request, problem: Problem) -> Response:
    return _page(request, "problem", problem.status, problem=problem)


@router.get("/")
def campus_page(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    buildings = defaultdict(list)
    for _, room in sorted(snapshot.planner.timetable.rooms.items()):
        buildings[room.building].append(room)
    totals = [total(name, rooms, now, snapshot) for name, rooms in buildings.items()]
    return _page(
        request,
        "campus",
        buildings=sorted(totals, key=lambda building: building["valid"]),
        rooms=snapshot.planner.timetable.rooms,
        now=on_the_clock(now, snapshot.planner.campus.zone),
        model=live.model,
        troubles=live.troubles,
    )


@router.get("/rooms/{room_id}")
def room_page(
    request: Request,
    live: Live,
    snapshot: CampusSnapshot,
    now: Now,
    room_id: str,
    date: Annotated[fields.Date | None, Query()] = None,
) -> Response:
    room, zone = find_room(room_id, snapshot), snapshot.planner.campus.zone
    day = date or on_the_clock(now, zone).date()
    week = [day + (n - day.weekday()) * ONE_DAY for n in range(7)]
    counts = _counts(
        live, room.room_id, start_of(week[0], zone), start_of(week[-1] + ONE_DAY, zone)
    )
    return _page(
        request,
        "room",
        room=room,
        space=snapshot.planner.spaces[room.room_id],
        answer=room_forecast(room, now, snapshot),
        day=day,
        week=week,
        one_day=ONE_DAY,
        day_chart=chart(room, [day], counts, snapshot, now),
        week_chart=chart(room, week, counts, snapshot, now),
        periods=[scheduled(period, room, snapshot) for period in day_schedule(room, day, snapshot)],
    )


def _counts(live: LiveState, room_id: str, start: int, end: int) -> list[Count]:
    """Those that were posted, and those that the last fit read from files."""
    counts = list(live.snapshot.counts.get(room_id, ()))
    with suppress(StorageError):
        if live.model:
            fitted = json.loads(live.store.models.read(live.model.version, CLASS_COUNTS))
            counts += [Count(room_id, *count) for count in fitted.get(room_id, ())]
        if "database" not in live.troubles:
            counts += live.database.counts(room_id, start, end)
    return counts


@router.get("/try")
def try_page(request: Request, snapshot: ModelSnapshot) -> Response:
    given = {name: text for name in _FORM if (text := request.query_params.get(name, "").strip())}
    answer = trouble = None
    try:
        if request.query_params:
            (answer,) = answer_classes([validated(_CLASS, given)], snapshot)
    except (Problem, BadInput) as error:
        trouble = error
    rooms = snapshot.planner.timetable.rooms
    status = getattr(trouble, "status", 200)
    return _page(
        request, "try", status, form=_FORM, given=given, answer=answer, trouble=trouble, rooms=rooms
    )


@router.get("/report")
def report_page(live: Live) -> Response:
    if not live.model:
        raise Problem(503, NOT_READY)
    return HTMLResponse(live.store.models.read(live.model.version, REPORT), headers=_POLICY)
