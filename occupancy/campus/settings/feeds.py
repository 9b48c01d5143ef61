"""The settings of the calendars that `roomcast sync` fetches."""

from typing import Literal

from pydantic import Field

from occupancy.campus.settings.values import Table

DEFAULT_MAX_AGE_HOURS = 24


class FeedSettings(Table):
    """`[feeds.NAME]`."""

    kind: Literal["25live", "icalendar"]
    complete: bool = False
    """Whether it holds classes, exams and events, all year."""
    max_age_hours: float = Field(DEFAULT_MAX_AGE_HOURS, gt=0, le=24 * 36_500)
    room: str = ""
    """The one room that it is the calendar of."""
