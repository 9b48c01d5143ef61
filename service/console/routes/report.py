"""The served model's report, under the console's menu and beside what is delivered today."""

import datetime as dt
import re
from contextlib import suppress
from typing import Literal, NamedTuple

from fastapi import Request, Response
from markupsafe import Markup

from occupancy.bookings.set_up import set_up_digest
from occupancy.bookings.timetable import Timetable
from occupancy.errors import StorageError
from occupancy.storage.reports import ReportBody, report_body
from service.console.days import totals_now
from service.console.rendering import page
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router = page_router(Access.READ)
ROUTERS = (router,)

_AS_FITTED = re.compile(r"<(\w+) data-as-fitted.*?</\1>", re.DOTALL)
"""What rests on the settings of the fit: the multiplier, and every figure of air."""
_SURENESS = re.compile(r'<h2>How sure that is</h2>\s*(<p class="verdict.*?</p>)', re.DOTALL)


class _Report(NamedTuple):
    state: Literal["current", "other_set_up", "earlier_release", "unreadable"]
    html: str = ""


@router.get("/report")
def report_page(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    model, report, fitted = live.model, _Report("unreadable"), None
    if model:
        fitted = int(dt.datetime.fromisoformat(model.manifest["created"]).timestamp())
        with suppress(StorageError):
            report = _still_true(report_body(live.store, model.version), snapshot.planner.timetable)
    return page(
        request,
        "report",
        totals=totals_now(snapshot.planner.directory.separate_rooms, now, snapshot),
        version=model and model.version,
        newest=max(live.store.models.numbers(), default=0),
        fitted=fitted,
        state=report.state,
        sureness=Markup(next(iter(_SURENESS.findall(report.html)), "")),
        report=Markup(report.html),  # the fit escaped it, and the store holds its checksum
    )


def _still_true(body: ReportBody, timetable: Timetable) -> _Report:
    """A stored report's body, without the figures that no longer describe the service."""
    if not body.set_up:
        return _Report("earlier_release" if body.html else "unreadable", body.html)
    if body.set_up == set_up_digest(timetable):
        return _Report("current", body.html)
    return _Report("other_set_up", _AS_FITTED.sub("", body.html))
