"""The pages of zones and buildings: their totals, their run times and their rooms."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fastapi import Request, Response

from occupancy.audit import words
from occupancy.audit.campus import audit_campus, audit_window
from occupancy.campus.moments import ONE_DAY
from occupancy.campus.rooms import Room
from occupancy.names import ZONE, slug
from occupancy.ventilation.zone import answer_zone
from service.changes.overrides import OverrideBody, checked_override
from service.console.axis import Axis
from service.console.day_charts import airflow_chart, zone_chart
from service.console.days import Totals, totals_now
from service.console.formats import by_number
from service.console.forms import Day, fingerprint
from service.console.rendering import page, redirect
from service.console.runs import runs_track
from service.console.store_writes import store_override
from service.console.timeline import timeline
from service.console.zone_tests import TEST_PREFIX, TEST_SECONDS, latest_test
from service.requests.lookup import find_building, find_zone
from service.state.live import LiveState
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)


class _Group(NamedTuple):
    name: str
    totals: Totals


@router.get("/zones")
def zones_page(request: Request, snapshot: CampusSnapshot, now: Now) -> Response:
    directory = snapshot.planner.directory

    def with_totals(groups: Mapping[str, Sequence[Room]]) -> list[_Group]:
        names = sorted(groups, key=by_number)
        return [_Group(name, totals_now(groups[name], now, snapshot)) for name in names]

    return page(
        request,
        "zones",
        zones=with_totals(directory.zones()),
        buildings=with_totals(directory.buildings()),
        unzoned=sum(not room.zone for room in directory.separate_rooms),
    )


@router.get("/zones/{name}")
def zone_page(
    request: Request,
    live: Live,
    snapshot: CampusSnapshot,
    now: Now,
    day: Day,
    name: str,
    page: int = 1,
) -> Response:
    rooms = find_zone(name, snapshot)
    zone, axis = rooms[0].zone, Axis.whole_day(day, snapshot.planner.campus.zone)
    measured = {
        "airflow_chart": airflow_chart(ZONE + zone, axis, live, snapshot),
        "test": latest_test(zone, live, snapshot, now),
    }
    return _group_page(request, "zone", rooms, day, page, now, live, **measured)


@writes.post("/zones/{name}")
def test_zone(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now, name: str
) -> Response:
    """Give a zone full air for half an hour, unless a test is under way."""
    zone = find_zone(name, snapshot)[0].zone
    if not (test := latest_test(zone, live, snapshot, now)) or test.verdict:
        start, end = (dt.datetime.fromtimestamp(at, dt.UTC) for at in (now, now + TEST_SECONDS))
        body = OverrideBody(zone=zone, start=start, end=end, full_air=True)
        override = checked_override(f"{TEST_PREFIX}{fingerprint(zone, now)}", body, snapshot)
        store_override(request, "test_zone", override, live)
    return redirect(request, f"zones/{slug(zone)}")


@router.get("/commissioning")
def commissioning_page(
    request: Request, live: Live, snapshot: CampusSnapshot, now: Now
) -> Response:
    """Each zone's verdict over the last four weeks, and that of its last test."""
    planner, database = snapshot.planner, live.checked_database()
    live.write_record()
    audit = audit_campus(
        database, planner, audit_window(None, None, planner.campus.zone, now), room_ids=()
    )
    zones, rows = planner.directory.zones(), []
    for name in sorted(zones, key=by_number):
        room_ids = {room.room_id for room in zones[name]}
        found = [each for each in audit.airflow if each.zone == name or each.room_id in room_ids]
        rows.append((name, len(room_ids), found, latest_test(name, live, snapshot, now)))
    return page(request, "commissioning", rows=rows, period=words.period(audit))


@router.get("/buildings/{name}")
def building_page(
    request: Request,
    live: Live,
    snapshot: CampusSnapshot,
    now: Now,
    day: Day,
    name: str,
    page: int = 1,
) -> Response:
    rooms = find_building(name, snapshot)
    return _group_page(request, "building", rooms, day, page, now, live)


def _group_page(
    request: Request,
    kind: str,
    rooms: Sequence[Room],
    day: dt.date,
    page_number: int,
    now: int,
    live: LiveState,
    **measured: object,
) -> Response:
    snapshot = live.snapshot
    campus = snapshot.planner.campus
    axis = Axis.whole_day(day, campus.zone)
    name = rooms[0].zone if kind == "zone" else rooms[0].building
    week = [day + n * ONE_DAY for n in range(7)]
    return page(
        request,
        "zone",
        kind=kind,
        name=name,
        settings=campus.zone_settings(name) if kind == "zone" else None,
        day=day,
        totals=totals_now(rooms, now, snapshot),
        answer=answer_zone(rooms, now, snapshot),
        chart=zone_chart(rooms, day, snapshot),
        tracks={each: runs_track(rooms, each, now, live) for each in week},
        week_axes={each: Axis.whole_day(each, campus.zone) for each in week},
        timeline=timeline(rooms, day, page_number, now, snapshot)._replace(axis=axis),
        **measured,
    )
