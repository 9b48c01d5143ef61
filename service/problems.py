"""Errors as RFC 9457 problem details, which name the field and the cure and echo no body."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from typing import Any, Literal, NotRequired

from fastapi.exceptions import RequestValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.responses import Response
from typing_extensions import TypedDict

from occupancy.campus.directory import near
from occupancy.errors import BadInput, RoomcastError, StorageError
from service.logs import log, log_fault

MEDIA_TYPE = "application/problem+json"
MAX_ERRORS = 50


class FieldError(TypedDict):
    field: str
    message: str


class ProblemDetails(TypedDict):
    """An error. `valid` is there, and false, for clients that read every body as an answer."""

    type: str
    title: str
    status: int
    detail: str
    valid: Literal[False]
    errors: NotRequired[list[FieldError]]


class Problem(RoomcastError):
    def __init__(
        self,
        status: int,
        detail: str,
        errors: Sequence[FieldError] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(detail)
        self.status, self.errors, self.headers = status, errors, headers


def wrong_fields(errors: Sequence[FieldError]) -> Problem:
    detail = " ".join(f"{error['field']}: {error['message']}" for error in errors[:3])
    more = f" And {len(errors) - 3} more." if len(errors) > 3 else ""
    return Problem(422, detail + more, errors[:MAX_ERRORS])


def wrong_field(field: str, message: str) -> Problem:
    return wrong_fields([FieldError(field=field, message=message)])


def invalid(errors: Sequence[Mapping[str, Any]], fields: Iterable[str]) -> Problem:
    """From pydantic's errors. A misspelt field is matched against `fields`."""
    return wrong_fields([_field_error(error, fields) for error in errors[:MAX_ERRORS]])


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """A sentence that says that a name was not found, and which ones are like it."""
    like = near(name, known)
    return f'There is no {kind} "{name[:80]}".' + (
        f" Did you mean {' or '.join(like)}?" * bool(like)
    )


def as_response(error: Exception) -> Response:
    problem = _as_problem(error)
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


def _as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case BadInput():
            return Problem(422, str(error))
        case RequestValidationError():
            return invalid([each | {"loc": each["loc"][1:]} for each in error.errors()], ())
        case HTTPException():
            detail = f"{error.detail}. /docs lists the routes and their methods."
            return Problem(error.status_code, detail, headers=error.headers)
        case StorageError():
            log("storage_failed", logging.ERROR, reason=str(error))
            return Problem(503, "Storage cannot be used just now. Send the request again later.")
    log_fault("request_failed")
    return Problem(503, "Roomcast could not answer, and has logged why. Use design airflow.")


def _field_error(error: Mapping[str, Any], fields: Iterable[str]) -> FieldError:
    path = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:80]}" for p in error["loc"])
    if error["type"] == "extra_forbidden":
        message = unknown("field", error["loc"][-1], fields)
    else:
        message = f"{error['msg'].removeprefix('Value error, ').rstrip('.')}."
    return FieldError(field=path.removeprefix(".") or "body", message=message)
