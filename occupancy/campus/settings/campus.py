"""The whole of campus.toml, and the calendar that it describes."""

import datetime as dt
from functools import cached_property
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    Field,
    model_validator,
)

from occupancy.campus.settings.feeds import FeedSettings
from occupancy.campus.settings.files import ReadingSettings
from occupancy.campus.settings.plant import PlantSettings
from occupancy.campus.settings.policy import PlacePolicy, Policy
from occupancy.campus.settings.sensors import SensorSettings
from occupancy.campus.settings.trial import TrialSettings
from occupancy.campus.settings.values import (
    DateRange,
    Day,
    Hours,
    HoursOrNone,
    Rate,
    SpaceType,
    Table,
    TermName,
    in_order,
    known_weekday,
)
from occupancy.campus.weekdays import DAYS
from occupancy.names import match_key
from occupancy.ventilation.room import LS_PER_CFM, M2_PER_FT2, RATES, Rates

MAX_CLOSED_TERM_DAYS = 14
MAX_CLOSED_DAYS = 180
MAX_RECESS_TERM_DAYS = 28


class TermDates(Table):
    """The first and the last day of classes."""

    start: Day
    end: Day

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        in_order((self.start, self.end))
        return self


class PeriodDates(TermDates):
    """Days, such as an exam week or a recess, on which some sources hold every booking."""

    sources: tuple[str, ...] = Field(min_length=1)
    no_classes: bool = False
    """Whether a term's weekly classes stop."""
    open_hours: Hours = Policy().open_hours
    weekend_hours: HoursOrNone | None = None
    """These two count only if they are given."""


class OwnRates(Table):
    """A campus's own two rates for a space type, each in either unit."""

    cfm_per_person: Rate | None = None
    cfm_per_ft2: Rate | None = None
    ls_per_person: Rate | None = None
    ls_per_m2: Rate | None = None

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


class CampusSettings(Policy, ReadingSettings, SensorSettings, PlantSettings):
    timezone: ZoneInfo | None = None
    timetable_complete: bool | tuple[str, ...] = False
    max_timetable_age_days: int = Field(14, ge=0, le=36_500)
    quantile: float = Field(0.95, ge=0.5, le=0.995)
    only_listed_rooms: bool = False
    not_laboratories: tuple[str, ...] = ()
    """Rooms without a type that are no laboratories, whatever is taught in them."""
    policies: tuple[PlacePolicy, ...] = ()
    size_clusters: int | None = Field(None, ge=1, le=20)
    airflow_unit: Literal["cfm", "L/s"] = "cfm"
    """What the pages and the report show. Answers always carry both."""
    closed: tuple[DateRange, ...] = ()
    terms: dict[TermName, TermDates] = {}
    periods: dict[str, PeriodDates] = {}
    feeds: dict[str, FeedSettings] = {}
    follows: dict[Day, Annotated[str, AfterValidator(known_weekday)]] = {}
    aliases: dict[str, tuple[str, ...]] = {}
    """A building's name, and its other names."""
    room_aliases: dict[str, tuple[str, ...]] = {}
    """A room's id, and its other names."""
    combined_rooms: dict[str, tuple[str, ...]] = {}
    """The name under which rooms are booked together, and those rooms."""
    ventilation: dict[SpaceType, OwnRates] = {}
    trial: TrialSettings | None = None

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

    def is_design_day(self, building: str, day: dt.date) -> bool:
        """Whether the trial gives a building to plain design on a day.

        The lot is drawn for the name that the trial has, so a later alias changes no day.
        """
        if not self.trial:
            return False
        key = match_key(self.building(building))
        names = (name for name in self.trial.buildings if match_key(self.building(name)) == key)
        return bool((name := next(names, "")) and self.trial.draws_design(name, day))

    @cached_property
    def term_dates(self) -> dict[str, tuple[dt.date, dt.date]]:
        return {name: (term.start, term.end) for name, term in self.terms.items()}

    @cached_property
    def closures(self) -> list[tuple[dt.date, dt.date]]:
        """The `closed` ranges that can be believed. An import refuses any other."""
        return [days for days in self.closed if not self.why_not_a_closure(*days)]

    def why_not_a_closure(self, first: dt.date, last: dt.date) -> str:
        """What makes a `closed` range look mistyped, if anything does."""
        if why := self._takes_too_much(first, last, MAX_CLOSED_TERM_DAYS):
            return why
        if (days := (last - first).days + 1) > MAX_CLOSED_DAYS:
            return f"it lasts {days} days; the limit is {MAX_CLOSED_DAYS}"
        return ""

    def why_not_a_recess(self, period: PeriodDates) -> str:
        """What makes a period with `no_classes` look mistyped, if anything does."""
        return self._takes_too_much(period.start, period.end, MAX_RECESS_TERM_DAYS)

    def _takes_too_much(self, first: dt.date, last: dt.date, limit: int) -> str:
        for name, term in self.terms.items():
            swallowed = (min(last, term.end) - max(first, term.start)).days + 1
            if swallowed > limit:
                return f"it takes {swallowed} days of {name}; the limit is {limit}"
        return ""

    @cached_property
    def _recesses(self) -> list[PeriodDates]:
        """Those that can be believed. An import refuses any other."""
        return [p for p in self.periods.values() if p.no_classes and not self.why_not_a_recess(p)]

    def is_closed(self, day: dt.date) -> bool:
        """A date that `follows` a weekday has classes, even inside a closed range."""
        return day not in self.follows and any(a <= day <= b for a, b in self.closures)

    def is_recess(self, day: dt.date) -> bool:
        """Whether a day is in a period with `no_classes`, and `follows` no other day."""
        return day not in self.follows and any(p.start <= day <= p.end for p in self._recesses)

    def is_break(self, day: dt.date) -> bool:
        """Whether a day is closed, in a recess, or outside the terms of a campus that has some."""
        is_between_terms = bool(self.terms) and not self.terms_on(day)
        return is_between_terms or self.is_closed(day) or self.is_recess(day)

    def is_weekend(self, day: dt.date) -> bool:
        """A Saturday that `follows` a weekday is none."""
        return day.weekday() >= 5 and self.weekday(day) in DAYS[5:]

    def weekday(self, day: dt.date) -> str:
        """The letter of the weekday whose timetable this date runs."""
        return self.follows.get(day) or DAYS[day.weekday()]

    def terms_on(self, day: dt.date) -> tuple[str, ...]:
        """The dated terms that hold a day."""
        return tuple(name for name, term in self.terms.items() if term.start <= day <= term.end)

    def term_on(self, day: dt.date) -> str:
        """The dated term that holds a day. Of several, the one that began last."""
        return max(self.terms_on(day), key=self.term_dates.__getitem__, default="")

    def periods_on(self, day: dt.date) -> list[str]:
        return [name for name, each in self.periods.items() if each.start <= day <= each.end]

    def period_sources(self, day: dt.date) -> list[str]:
        """The sources that are declared to hold every booking on a day."""
        return [source for name in self.periods_on(day) for source in self.periods[name].sources]

    def today(self) -> dt.date:
        return dt.datetime.now(self.zone).date()
