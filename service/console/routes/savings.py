"""The savings page: today's air, and the latest estimate of energy, money and carbon."""

from fastapi import Request, Response

from occupancy.errors import StorageError
from occupancy.storage.savings import PAGE, TRIAL_PAGE, latest_savings, savings_file, trial_headline
from occupancy.storage.versions import as_storage_error
from service.console.days import totals_now
from service.console.rendering import page, stored_page
from service.requests.problems import Problem
from service.state.live import LiveState
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router = page_router(Access.READ)
ROUTERS = (router,)

_ALTERNATIVES = {
    "ideal_co2": "Ideal CO₂ control, if everyone who is expected comes",
    "bookings_alone": "Bookings alone: design airflow whenever a room is booked",
    "bookings_with_drop_in": "The same, with Roomcast's air for people who drop in",
    "design_plus_30": "Design airflow plus 30%, as in a LEED building",
}


@router.get("/savings")
def savings_page(request: Request, live: Live, snapshot: CampusSnapshot, now: Now) -> Response:
    try:
        latest, is_damaged = latest_savings(live.store.folder), False
    except StorageError:
        latest, is_damaged = None, True
    served_version = live.timetable.version if live.timetable else None
    return page(
        request,
        "savings",
        totals=totals_now(snapshot.planner.directory.separate_rooms, now, snapshot),
        latest=latest,
        is_damaged=is_damaged,
        is_outdated=latest and latest.timetable_version != served_version,
        alternatives=_ALTERNATIVES,
        trial_headline=trial_headline(live.store.folder),
    )


@router.get("/savings/case")
def case_page(live: Live) -> Response:
    """The whole estimate, as the command wrote it, to print or to pass on."""
    return _kept_page(live, PAGE, "No savings have been estimated yet. Run `roomcast savings`.")


@router.get("/savings/trial")
def trial_page(live: Live) -> Response:
    return _kept_page(live, TRIAL_PAGE, "No meter has been compared yet. Run `roomcast trial`.")


def _kept_page(live: LiveState, name: str, if_missing: str) -> Response:
    path = savings_file(live.store.folder, name)
    if not path.exists():
        raise Problem(404, if_missing)
    with as_storage_error(f"read {path}"):
        return stored_page(path.read_bytes())
