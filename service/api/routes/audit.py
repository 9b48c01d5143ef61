"""The audit: what was served, against what was measured."""

from typing import Annotated

from fastapi import Query

from occupancy.audit.campus import audit_campus, audit_window
from occupancy.audit.output import AuditReport, audit_report
from occupancy.errors import BadInput
from service.api.schemas.parameters import only_parameters
from service.changes.reading_schemas import First, Last
from service.requests import fields
from service.requests.problems import Problem, wrong_field
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.errors import documented
from service.web.routing import api_router

router = api_router(Access.READ, "Readings")
ROUTERS = (router,)

Building = Annotated[str, Query(max_length=fields.MAX_TEXT, description="Only this building.")]


@router.get(
    "/v1/audit", responses=documented(404), dependencies=[only_parameters("from", "to", "building")]
)
def get_audit(
    live: Live,
    snapshot: CampusSnapshot,
    now: Now,
    first: First = None,
    last: Last = None,
    building: Building = "",
) -> AuditReport:
    """What was served, against what was measured. By default, over the last four weeks.

    It lists what was exceeded. An empty list does not show that a room had enough air: see
    `unmeasured_hours`. No later fit or import changes what the record says was served.
    """
    try:
        window = audit_window(first, last, snapshot.planner.campus.zone, now)
    except BadInput as error:
        raise wrong_field("from", str(error)) from None
    database = live.checked_database()
    live.write_record()
    try:
        return audit_report(audit_campus(database, snapshot.planner, window, building))
    except BadInput as error:
        raise Problem(404, str(error)) from None
