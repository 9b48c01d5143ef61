"""The kinds of value that requests carry. Null and empty text mean "not given"."""

import datetime as dt
import re
from collections.abc import Callable
from functools import lru_cache
from math import ceil
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
)

from occupancy.campus.clock import parse_clock
from occupancy.campus.moments import on_the_clock
from occupancy.campus.settings.values import known_space_type, known_term
from occupancy.campus.vocabulary import component_name, level_name
from occupancy.campus.weekdays import day_letters
from occupancy.meeting import MAX_PEOPLE, MINUTES_A_DAY

MAX_TEXT = 200
STRICT = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

_YEARS = range(1972, 2200)
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d?\.000")
_FRACTION = re.compile(r"\d{1,5}\.\d+")
# In a query string, an offset's unescaped "+" arrives as a space.
_LOST_PLUS = re.compile(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$")


def _not_a_boolean(value: Any) -> Any:
    if value is True or value is False:
        raise ValueError("Give a number, not true or false")
    return value


def _not_in_thousands(value: Any) -> Any:
    if isinstance(value, str) and _THOUSANDS.fullmatch(value.strip()):
        raise ValueError("Give a whole number, without a point")
    return _not_a_boolean(value)


def _rounded_up(value: Any) -> Any:
    """Some counters give an estimate, like 39.6. Over MQTT it comes as text."""
    if isinstance(value, str) and _FRACTION.fullmatch(value):
        value = float(value)
    return ceil(value) if isinstance(value, float) and 0 < value < MAX_PEOPLE else value


def _date(text: Any) -> dt.date:
    try:
        day = dt.date.fromisoformat(text)
    except (TypeError, ValueError):
        raise ValueError("Give a date that exists, like 2025-09-08") from None
    _check_year(day)
    return day


def _date_and_time(text: Any, years: range = _YEARS) -> dt.datetime:
    try:
        if not _DATE_AND_TIME.match(text):
            raise ValueError
        clock = dt.datetime.fromisoformat(_LOST_PLUS.sub(r"\1+\2", text).upper())
    except (TypeError, ValueError):
        raise ValueError("Give a date and time that exist, like 2025-09-08T10:30") from None
    _check_year(clock, years)
    return clock


def _sensors_time(text: Any) -> dt.datetime:
    """It may be of a clock that a power cut has reset to 1970 or 1900."""
    return _date_and_time(text, range(1899, _YEARS.stop))


def _check_year(day: dt.date, years: range = _YEARS) -> None:
    if day.year not in years:
        raise ValueError(f"Give a year from {_YEARS[0]} to {_YEARS[-1]}")


def _read_by(read: Callable[[str], object]) -> AfterValidator:
    """A validator that reads text with `read`. Requests repeat a few words, so it remembers."""
    return AfterValidator(lru_cache(maxsize=2048)(lambda text: read(text) if text else None))


def moment(clock: dt.datetime, zone: dt.tzinfo) -> int:
    """A clock time as seconds since 1970.

    A time with no offset is campus time. Of one that the clocks repeat, the first is meant.
    """
    if clock.tzinfo:
        return int(clock.timestamp())
    seconds = int(clock.replace(tzinfo=zone).timestamp())
    if on_the_clock(seconds, zone).time() != clock.time().replace(microsecond=0):
        raise ValueError(f"The clocks skip {clock:%H:%M} on {clock:%Y-%m-%d}. Give another time.")
    return seconds


Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT)]
People = Annotated[int, Field(ge=0, le=MAX_PEOPLE), BeforeValidator(_not_in_thousands)]
Counted = Annotated[People, BeforeValidator(_rounded_up)]
Seats = Annotated[int, Field(ge=1, le=MAX_PEOPLE), BeforeValidator(_not_in_thousands)]
Area = Annotated[float, Field(gt=0, le=10_000_000), BeforeValidator(_not_a_boolean)]
WeeklyHours = Annotated[float, Field(ge=0, le=1000), BeforeValidator(_not_a_boolean)]
Date = Annotated[dt.date, PlainValidator(_date, json_schema_input_type=dt.date)]
DateAndTime = Annotated[dt.datetime, PlainValidator(_date_and_time, json_schema_input_type=str)]
SensorsTime = Annotated[dt.datetime, PlainValidator(_sensors_time, json_schema_input_type=str)]

Term = Annotated[Text, _read_by(known_term)]
Level = Annotated[Text, _read_by(level_name)]
Component = Annotated[Text, _read_by(component_name)]
Days = Annotated[Text, _read_by(day_letters)]
StartTime = Annotated[Text, _read_by(lambda text: parse_clock(text) % MINUTES_A_DAY)]
EndTime = Annotated[Text, _read_by(parse_clock)]
SpaceType = Annotated[Text, _read_by(known_space_type)]
