"""Turns any exception into a response: RFC 9457 problem details, or a page for a browser."""

import logging
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from typing import Annotated, Any, Literal, NotRequired

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import Field, TypeAdapter
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from occupancy.errors import BadInput, RoomcastError, StorageError
from service.logs import log, log_fault
from service.requests.bodies import field_names
from service.requests.problems import FieldError, Problem, invalid
from service.web.access import is_from_a_browser

MEDIA_TYPE = "application/problem+json"
HANDLED = (RoomcastError, HTTPException, RequestValidationError)
PAGES = "Pages"
"""The tag of routes whose errors are shown as pages."""

ErrorPage = Callable[[Request, Problem], Response]

_CAUSES = {
    401: "The key is missing or wrong.",
    403: "The key may not do this, or the service is not set up to allow it. `detail` says which.",
    404: "Nothing has this name. `detail` suggests names that are like it.",
    413: "The body is over its limit: 64 kB, or 10 MB for a batch.",
    422: "A field is wrong. `errors` names each one, with its cure.",
    503: "Nothing is loaded yet, or storage is out of reach. Use design airflow, and ask again.",
}


class ProblemDetails(TypedDict):
    """An error, as RFC 9457 defines it."""

    type: Annotated[str, Field(description="Always `about:blank`: the status is the kind.")]
    title: Annotated[str, Field(description="The name of the HTTP status.")]
    status: Annotated[int, Field(description="The HTTP status.")]
    detail: Annotated[str, Field(description="The cause and the cure, for a person to read.")]
    valid: Annotated[
        Literal[False],
        Field(description="Always false, for clients that read every body as an answer."),
    ]
    errors: NotRequired[
        Annotated[list[FieldError], Field(description="With 422: up to 50 wrong fields.")]
    ]


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for the errors that it can give."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDetails"}}}
    return {status: {"description": _CAUSES[status], "content": content} for status in statuses}


async def error_response(request: Request, error: Exception) -> Response:
    problem = _as_problem(request, error)
    if _wants_a_page(request):
        error_page: ErrorPage = request.app.state.error_page
        page = error_page(request, problem)
        page.headers.update(problem.headers or {})
        return page
    details = ProblemDetails(
        type="about:blank",
        title=HTTPStatus(problem.status).phrase,
        status=problem.status,
        detail=str(problem),
        valid=False,
    )
    if problem.errors:
        details["errors"] = list(problem.errors)
    return Response(to_json(details), problem.status, problem.headers, MEDIA_TYPE)


def _wants_a_page(request: Request) -> bool:
    """Whether to answer in HTML: for a page's route, or a browser's visit to an unknown address."""
    if route := request.scope.get("route"):
        return PAGES in getattr(route, "tags", ())
    return is_from_a_browser(request)


def _as_problem(request: Request, error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case BadInput():
            return Problem(422, str(error))
        case RequestValidationError(body=Problem() as unreadable):
            return unreadable
        case RequestValidationError():
            errors = [each | {"loc": each["loc"][1:]} for each in error.errors()]
            return invalid(errors, _fields_of(request))
        case HTTPException(status_code=404 | 405):
            return _no_such_route(request, error)
        case HTTPException():
            return Problem(error.status_code, error.detail, headers=error.headers)
        case StorageError():
            log("storage_failed", logging.ERROR, reason=str(error))
            return Problem(503, "Storage cannot be used just now. Send the request again later.")
    log_fault("request_failed")
    return Problem(503, "Roomcast could not answer, and has logged why. Use design airflow.")


def _no_such_route(request: Request, error: HTTPException) -> Problem:
    """A 404 or 405 for a reader, and a refusal for anyone else.

    No router has checked the key, and only a reader may learn which routes there are.
    """
    try:
        request.app.state.keys.require_reader(request)
    except Problem as refusal:
        return refusal
    detail = f"{error.detail}. /docs lists the routes and their methods."
    return Problem(error.status_code, detail, headers=error.headers)


def _fields_of(request: Request) -> list[str]:
    """The names that the route takes in its body and its query."""
    dependant = request.scope["route"].dependant
    parameters = [*dependant.body_params, *dependant.query_params]
    return [name for each in parameters for name in _names_in(each.field_info.annotation)]


@cache
def _names_in(annotation: Any) -> list[str]:
    return field_names(TypeAdapter(annotation))
