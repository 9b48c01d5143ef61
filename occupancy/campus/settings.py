"""What campus.toml may say, and what each setting means when it is left out."""

import datetime as dt
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from occupancy.clock import parse_clock
from occupancy.names import match_key
from occupancy.ventilation import LS_PER_CFM, M2_PER_FT2, RATES, Rates, space_type_of
from occupancy.vocabulary import term_name
from occupancy.weekdays import DAYS, day_letters


def known_term(text: str) -> str:
    if name := term_name(text):
        return name
    raise ValueError("a term is named like 2025-fall")


def known_space_type(text: str) -> str:
    if name := space_type_of(text):
        return name
    raise ValueError(f"the space types are {', '.join(RATES)}")


def _weekday(text: str) -> str:
    if len(letter := day_letters(text)) == 1:
        return letter
    raise ValueError(f"a weekday is one letter of {DAYS}, or its name")


def _as_range(days: Any) -> Any:
    return days if isinstance(days, list | tuple) else (days, days)


def _in_order(days: tuple[dt.date, dt.date]) -> tuple[dt.date, dt.date]:
    if days[1] < days[0]:
        raise ValueError(f"it ends ({days[1]}) before it starts ({days[0]})")
    return days


def _clock(time: Any) -> Any:
    return f"{time:%H:%M}" if isinstance(time, dt.time) else time


def _open_hours(hours: tuple[str, str]) -> tuple[str, str]:
    if parse_clock(hours[0]) == parse_clock(hours[1]):
        raise ValueError('the two times are equal; for all day write ["00:00", "24:00"]')
    return hours


TermName = Annotated[str, AfterValidator(known_term)]
SpaceType = Annotated[str, AfterValidator(known_space_type)]
_Day = Annotated[dt.date, Field(ge=dt.date(1971, 1, 1), le=dt.date(2200, 1, 1))]
_DateRange = Annotated[tuple[_Day, _Day], BeforeValidator(_as_range), AfterValidator(_in_order)]
_Clock = Annotated[str, BeforeValidator(_clock)]
_Rate = Annotated[float, Field(gt=0, le=1000)]


class _Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class TermDates(_Table):
    """The first and the last day of classes."""

    start: _Day
    end: _Day

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        _in_order((self.start, self.end))
        return self


class OwnRates(_Table):
    """A campus's own two rates for a space type, each in either unit."""

    cfm_per_person: _Rate | None = None
    cfm_per_ft2: _Rate | None = None
    ls_per_person: _Rate | None = None
    ls_per_m2: _Rate | None = None

    @model_validator(mode="after")
    def _check_units(self) -> Self:
        if (self.cfm_per_person and self.ls_per_person) or (self.cfm_per_ft2 and self.ls_per_m2):
            raise ValueError("a rate is given in both units; keep one")
        return self

    def over(self, standard: Rates) -> Rates:
        per_person = self.cfm_per_person or (self.ls_per_person or 0) / LS_PER_CFM
        per_ft2 = self.cfm_per_ft2 or (self.ls_per_m2 or 0) / LS_PER_CFM * M2_PER_FT2
        return standard._replace(
            cfm_per_person=per_person or standard.cfm_per_person,
            cfm_per_ft2=per_ft2 or standard.cfm_per_ft2,
        )


class FileSettings(_Table):
    """What a registrar's export may not say about itself. Each is worked out where it can be."""

    th_means: Literal["R", "TR"] | None = None
    su_means: Literal["U", "SU"] | None = None
    week_starts: Literal["sunday", "monday"] | None = None
    date_order: Literal["month-first", "day-first"] | None = None
    cross_listed: Literal["own", "total"] | None = None
    graduate_from: int | None = Field(None, ge=1)
    not_rooms: tuple[str, ...] = ()
    terms: dict[str, TermName] = {}
    """The term that a code, a sheet or a file stands for."""


class CampusSettings(_Table):
    timezone: ZoneInfo | None = None
    timetable_complete: bool | tuple[str, ...] = False
    max_timetable_age_days: int = Field(14, ge=0, le=36_500)
    quantile: float = Field(0.95, ge=0.5, le=0.995)
    safety_multiplier: Decimal = Field(Decimal("1.30"), ge=1, le=10)
    lead_minutes: int = Field(15, ge=0, le=720)
    open_hours: Annotated[tuple[_Clock, _Clock], AfterValidator(_open_hours)] = ("07:00", "22:00")
    vacant_share: Decimal = Field(Decimal("0.1"), ge=0, le=1)
    set_back_labs: bool = False
    size_clusters: int | None = Field(None, ge=1, le=20)
    closed: tuple[_DateRange, ...] = ()
    terms: dict[TermName, TermDates] = {}
    follows: dict[_Day, Annotated[str, AfterValidator(_weekday)]] = {}
    aliases: dict[str, tuple[str, ...]] = {}
    """A building's name, and its other names."""
    ventilation: dict[SpaceType, OwnRates] = {}
    columns: dict[str, str] = {}
    files: FileSettings = FileSettings()

    @cached_property
    def zone(self) -> dt.tzinfo:
        """The campus's time zone. Without one, rooms are answered as full, in UTC."""
        return self.timezone or dt.UTC

    @cached_property
    def rates(self) -> dict[str, Rates]:
        return RATES | {name: own.over(RATES[name]) for name, own in self.ventilation.items()}

    @cached_property
    def _buildings(self) -> dict[str, str]:
        return {match_key(alias): name for name, others in self.aliases.items() for alias in others}

    def building(self, name: str) -> str:
        """The building that an alias stands for; any other name as it is."""
        return self._buildings.get(match_key(name), name)

    def is_complete(self, building: str) -> bool:
        """Whether the files are declared to hold every booking in this building."""
        if isinstance(self.timetable_complete, bool):
            return self.timetable_complete
        declared = (match_key(self.building(name)) for name in self.timetable_complete)
        return match_key(building) in declared

    def is_closed(self, day: dt.date) -> bool:
        """A date that `follows` a weekday has classes, even inside a closed range."""
        return day not in self.follows and any(first <= day <= last for first, last in self.closed)

    def is_open_at(self, minute: int) -> bool:
        """Whether a minute of the day lies in `open_hours`, which may run past midnight."""
        opens, closes = map(parse_clock, self.open_hours)
        return opens <= minute < closes if opens < closes else not closes <= minute < opens

    def weekday(self, day: dt.date) -> str:
        """The letter of the weekday whose timetable this date runs."""
        return self.follows.get(day) or DAYS[day.weekday()]

    def term_on(self, day: dt.date) -> str:
        """The dated term that holds a day. Of several, the one that began last."""
        holding = [(t.start, name) for name, t in self.terms.items() if t.start <= day <= t.end]
        return max(holding)[1] if holding else ""
