"""Bookings and closures that operators enter."""

from typing import NotRequired

from pydantic import StrictBool, with_config
from typing_extensions import TypedDict

from service import fields


@with_config(fields.STRICT)
class OverrideBody(TypedDict):
    """A booking, with `headcount`, or a closure, with `"closed": true`. At most 31 days."""

    room_id: fields.Text
    start: fields.DateAndTime
    end: fields.DateAndTime
    headcount: NotRequired[fields.People | None]
    closed: NotRequired[StrictBool | None]
    id: NotRequired[fields.Text]


class StoredOverride(TypedDict):
    id: str
    room_id: str
    start: str
    end: str
    headcount: int
    closed: bool


class Overrides(TypedDict):
    overrides: list[StoredOverride]
