"""The kinds of value that settings take."""

import datetime as dt
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
)

from occupancy.campus.clock import parse_clock
from occupancy.campus.vocabulary import term_name
from occupancy.campus.weekdays import DAYS, day_letters
from occupancy.ventilation.room import RATES, space_type_of


def known_term(text: str) -> str:
    if name := term_name(text):
        return name
    raise ValueError("a term is named like 2025-fall")


def known_space_type(text: str) -> str:
    if name := space_type_of(text):
        return name
    raise ValueError(f"the space types are {', '.join(RATES)}")


def known_weekday(text: str) -> str:
    if len(letter := day_letters(text)) == 1:
        return letter
    raise ValueError(f"a weekday is one letter of {DAYS}, or its name")


def _as_range(days: Any) -> Any:
    return days if isinstance(days, list | tuple) else (days, days)


def in_order(days: tuple[dt.date, dt.date]) -> tuple[dt.date, dt.date]:
    if days[1] < days[0]:
        raise ValueError(f"it ends ({days[1]}) before it starts ({days[0]})")
    return days


def _clock(time: Any) -> Any:
    return f"{time:%H:%M}" if isinstance(time, dt.time) else time


def _open_hours(hours: tuple[str, str]) -> tuple[str, str]:
    if parse_clock(hours[0]) == parse_clock(hours[1]):
        raise ValueError('the two times are equal; for all day write ["00:00", "24:00"]')
    return hours


def _hours_or_none(hours: tuple[str, ...]) -> tuple[str, ...]:
    if len(hours) not in (0, 2):
        raise ValueError('give two times, like ["09:00", "17:00"], or [] for none')
    return hours and _open_hours((hours[0], hours[1]))


TermName = Annotated[str, AfterValidator(known_term)]
SpaceType = Annotated[str, AfterValidator(known_space_type)]
Day = Annotated[dt.date, Field(ge=dt.date(1971, 1, 1), le=dt.date(2200, 1, 1))]
DateRange = Annotated[tuple[Day, Day], BeforeValidator(_as_range), AfterValidator(in_order)]
ClockText = Annotated[str, BeforeValidator(_clock)]
Hours = Annotated[tuple[ClockText, ClockText], AfterValidator(_open_hours)]
HoursOrNone = Annotated[tuple[ClockText, ...], AfterValidator(_hours_or_none)]
"""Empty for no hours at all."""
Rate = Annotated[float, Field(gt=0, le=1000)]


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )
