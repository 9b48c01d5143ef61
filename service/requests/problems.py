"""Refusals of a request. Each names the field and the cure, and never repeats the body."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.campus.directory import did_you_mean
from occupancy.errors import RoomcastError

MAX_ERRORS = 50
_BATCH_FIELDS = ("counts", "classes")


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


def invalid(errors: Sequence[Mapping[str, Any]], fields: Collection[str]) -> Problem:
    """A 422 from pydantic's errors. A misspelt field is matched against `fields`."""
    return wrong_fields([_field_error(error, fields) for error in errors[:MAX_ERRORS]])


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """A sentence that says that a name was not found, and which ones are like it."""
    return f'There is no {kind} "{name[:80]}".{did_you_mean(name, known)}'


def _why_not_a_field(place: Sequence[str], fields: Collection[str]) -> str:
    """A field is either misspelt, or one of the request's that stands at the wrong depth."""
    name = place[-1]
    if name not in fields:
        return unknown("field", name, fields)
    batch = next((each for each in _BATCH_FIELDS if each in fields), None)
    if batch and len(place) == 1:
        return f'It belongs in an item of the list. Send {{"{batch}": [{{"{name}": ...}}]}}.'
    return "It belongs at the top of the body."


def _field_error(error: Mapping[str, Any], fields: Collection[str]) -> FieldError:
    path = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:80]}" for p in error["loc"])
    if error["type"] == "extra_forbidden":
        message = _why_not_a_field(error["loc"], fields)
    else:
        message = f"{error['msg'].removeprefix('Value error, ').rstrip('.')}."
    return FieldError(field=path.removeprefix(".") or "body", message=message)
