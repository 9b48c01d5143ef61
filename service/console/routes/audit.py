"""The audit page: what was sent against what was measured, and which sensors are in doubt."""

from fastapi import Request, Response

from occupancy.audit import words
from occupancy.audit.campus import audit_campus, audit_window
from occupancy.audit.findings import NO_SERVICE, Audit
from occupancy.audit.output import audit_csv
from occupancy.audit.tables import airflow_table, finding_tables
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.errors import BadInput
from occupancy.forecast.snapshot import Snapshot
from service.console.formats import Formats, by_number
from service.console.forms import Values, date_in, errors_by_box, filled_in
from service.console.rendering import form_page
from service.console.words import BASES
from service.requests.problems import Problem, unknown, wrong_field
from service.state.live import LiveState
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router = page_router(Access.READ)
ROUTERS = (router,)

_DEFAULT_DAYS = 7
_MAX_FINDINGS = 25
_HOURS = {NO_SERVICE: "Roomcast was not running"} | {str(key): text for key, text in BASES.items()}


@router.get("/audit")
def audit_page(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    values, errors, audit = _asked(request, now, snapshot), {}, None
    try:
        audit = _audit(values, live, now, snapshot)
    except Problem as problem:
        errors = errors_by_box(problem, "from")
    return form_page(
        request,
        "audit",
        values,
        errors,
        buildings=sorted(snapshot.planner.directory.buildings(), key=by_number),
        audit=audit,
        audit_words=words,
        tables=finding_tables(audit, _MAX_FINDINGS) if audit else [],
        airflow=airflow_table(audit) if audit else None,
        hours_meaning=_HOURS,
        doubted_counters=snapshot.planner.model.doubted_counters,
        stuck_co2=sorted(snapshot.stuck_co2),
    )


@router.get("/audit.csv")
def audit_file(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    audit = _audit(_asked(request, now, snapshot), live, now, snapshot)
    headers = {"Content-Disposition": 'attachment; filename="audit.csv"'}
    return Response(audit_csv(audit), headers=headers, media_type="text/csv")


def _asked(request: Request, now: int, snapshot: Snapshot) -> Values:
    show = Formats.of(snapshot.planner.campus)
    first = show.date(now - (_DEFAULT_DAYS - 1) * SECONDS_A_DAY)
    return {"from": str(first), "to": str(show.date(now))} | filled_in(request.query_params)


def _audit(values: Values, live: LiveState, now: int, snapshot: Snapshot) -> Audit:
    planner, building = snapshot.planner, values.get("building", "")
    first, last = date_in("from", values["from"]), date_in("to", values["to"])
    if last < first:
        raise wrong_field("to", "It is before the first day.")
    if building and not planner.directory.building(building):
        raise wrong_field("building", unknown("building", building, planner.directory.buildings()))
    try:
        window = audit_window(first, last, planner.campus.zone, now)
    except BadInput:
        raise wrong_field("from", "It is in the future. An audit covers the past.") from None
    database = live.checked_database()
    live.write_record()
    return audit_campus(database, planner, window, building)
