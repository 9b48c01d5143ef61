"""Refusals of a request. Each names the field and the cure, and never repeats the body."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.campus.directory import did_you_mean
from occupancy.errors import RoomcastError

MAX_ERRORS = 50


class FieldError(TypedDict):
    """One wrong field."""

    field: Annotated[str, Field(description="Its place in the request, like `counts[2].at`.")]
    message: Annotated[str, Field(description="What is wrong with it, and the cure.")]


class Problem(RoomcastError):
    """A request that is refused, with the HTTP status that says why."""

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
    """A 422 that lists the wrong fields, and spells out the first three."""
    detail = " ".join(f"{error['field']}: {error['message']}" for error in errors[:3])
    more = f" And {len(errors) - 3} more." if len(errors) > 3 else ""
    return Problem(422, detail + more, errors[:MAX_ERRORS])


def wrong_field(field: str, message: str) -> Problem:
    return wrong_fields([FieldError(field=field, message=message)])


def invalid(errors: Sequence[Mapping[str, Any]], fields: Iterable[str]) -> Problem:
    """A 422 from pydantic's errors. A misspelt field is matched against `fields`."""
    return wrong_fields([_field_error(error, fields) for error in errors[:MAX_ERRORS]])


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """A sentence that says that a name was not found, and which ones are like it."""
    return f'There is no {kind} "{name[:80]}".{did_you_mean(name, known)}'


def _field_error(error: Mapping[str, Any], fields: Iterable[str]) -> FieldError:
    path = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:80]}" for p in error["loc"])
    if error["type"] == "extra_forbidden":
        message = unknown("field", error["loc"][-1], fields)
    else:
        message = f"{error['msg'].removeprefix('Value error, ').rstrip('.')}."
    return FieldError(field=path.removeprefix(".") or "body", message=message)
