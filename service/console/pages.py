"""The console as the app sees it: its routers, and the page that shows an error."""

from fastapi import Request, Response

from service.console.rendering import page, redirect
from service.console.routes import (
    audit,
    campus,
    decisions,
    history,
    overrides,
    readings,
    report,
    room,
    savings,
    sources,
    try_class,
    upload,
    zones,
)
from service.requests.problems import Problem
from service.web.access import Access
from service.web.dependencies import NOT_READY
from service.web.routing import add_static_files, page_router

_static = page_router(Access.READ)
add_static_files(_static, "/static", "service.console")

_MODULES = (
    campus,
    room,
    readings,
    zones,
    overrides,
    sources,
    audit,
    savings,
    try_class,
    report,
    decisions,
    history,
    upload,
)
ROUTERS = (*(router for module in _MODULES for router in module.ROUTERS), _static)


def error_page(request: Request, problem: Problem) -> Response:
    """The page for an error. It may be seen without a key, so it names nothing of the campus."""
    live, signs_in = request.app.state.live, request.app.state.keys.signs_in
    if problem.status == 401 and signs_in and not problem.headers and request.method == "GET":
        path = request.scope["raw_path"].decode("latin-1").partition("?")[0].lstrip("/")
        query = request.url.query
        return redirect(request, "sign-in", to=f"{path}?{query}" if query else path)
    if problem.status == 503 and str(problem) == NOT_READY and live.timetable is None:
        is_damaged = bool(live.store.timetables.numbers())
        return page(request, "welcome", problem.status, is_damaged=is_damaged)
    is_unknown_address = problem.status == 404 and "route" not in request.scope
    return page(
        request,
        "problem",
        problem.status,
        problem=problem,
        is_unknown_address=is_unknown_address,
        is_write=request.method == "POST",
    )
