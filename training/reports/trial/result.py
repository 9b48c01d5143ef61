"""The work of `roomcast trial`: from a store and meters to what they show."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median_low

import pandas as pd

from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import did_you_mean
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.settings.energy import KWH_PER_THERM, PerFuel
from occupancy.campus.settings.trial import TrialSettings
from occupancy.errors import BadInput
from occupancy.names import match_key
from occupancy.storage.database import Database
from occupancy.storage.savings import WEATHER, savings_file
from occupancy.storage.store import Store
from training.inputs.meters import Meter, read_meter, read_temperatures
from training.reports.savings.from_store import estimate_store
from training.reports.savings.saving import UNIT_OF
from training.reports.savings.weather import read_weather
from training.reports.trial.departures import Departure, departures
from training.reports.trial.effect import (
    Comparison,
    MeterEffect,
    compare,
    misfit,
    together,
    weeks_needed,
)

_MOCK_WEEKS, _MIN_MOCK_DAYS, _MOCK_SEEDS = 16, 42, 3
_CLEARLY_BETTER = 6
"""A difference in `misfit`: odds of twenty to one."""


@dataclass
class MeterResult:
    building: str
    meter: Meter
    comparison: Comparison | None
    """None while it has too few days of the trial."""
    weeks_needed: int | None
    """None without a past to tell from."""
    price: float | None
    kg_co2: float | None
    """These two are for each kWh."""
    estimated_kwh: float | None = None
    """What `savings` estimates for its fuel, on as many of the same days."""

    @property
    def days(self) -> int:
        """How many days of the trial have been compared."""
        return len(self.comparison.days) if self.comparison else 0


@dataclass
class TrialResult:
    campus: CampusSettings
    saving: float
    """The share for which `weeks_needed` is worked out."""
    days: dict[str, dict[dt.date, bool]]
    """By building: whether each day is Roomcast's."""
    meters: list[MeterResult]
    departures: list[Departure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def total(self, per_kwh: str = "") -> MeterEffect | None:
        """The sum of every meter that has been compared: in kWh, or by `price` or `kg_co2`.

        None if they have no common unit. A building's meters may err together, so theirs add up.
        """
        by_building, units = defaultdict(list), set()
        for each in self.meters:
            if each.comparison:
                if (factor := getattr(each, per_kwh) if per_kwh else 1) is None:
                    return None
                by_building[each.building].append(each.comparison.effect.times(factor))
                units.add(each.meter.is_energy)
        sums = [MeterEffect(*map(sum, zip(*own, strict=True))) for own in by_building.values()]
        return together(sums) if len(units) == 1 else None


def judge_trial(
    store: Store, meters: Sequence[str], temperatures: Path | None, saving: float
) -> TrialResult:
    """Compare each meter, given as `BUILDING=FILE`. Without `[trial]`, say how long one takes."""
    timetable = store.timetable(store.timetables.served())
    campus, trial = timetable.campus, timetable.campus.trial
    if not (trial or meters):
        raise BadInput(
            "The store's settings have no [trial]. Add one to campus.toml and import it; or give "
            "--meter BUILDING=FILE, to learn from a past year how long a trial would take."
        )
    buildings, dates = (trial.buildings, trial.days) if trial else ((), [])
    days = {name: {day: not campus.is_design_day(name, day) for day in dates} for name in buildings}
    weather = read_temperatures(temperatures, campus) if temperatures else pd.Series(dtype=float)
    found = [_judge_meter(each, days, weather, timetable, saving) for each in dict.fromkeys(meters)]
    result = TrialResult(campus, saving, days, found)
    if meters and not temperatures:
        result.notes.append("With --temperature FILE, the intervals would be narrower.")
    _check_the_record(result, store, timetable)
    _add_estimates(result, store)
    return result


def _judge_meter(
    option: str,
    days: dict[str, dict[dt.date, bool]],
    weather: pd.Series,
    timetable: Timetable,
    saving: float,
) -> MeterResult:
    campus, (name, _, path) = timetable.campus, option.partition("=")
    if not (name and path):
        raise BadInput(f"--meter {option}: give the building and its file, like SCI=gas.csv.")
    known = {
        match_key(campus.building(each)): each for each in days or timetable.directory.buildings()
    }
    if not (building := known.get(match_key(campus.building(name)))):
        where = "the trial" if days else "the store"
        raise BadInput(
            f'--meter: {where} has no building "{name}".{did_you_mean(name, known.values())}'
        )
    meter = _aligned(read_meter(Path(path).expanduser(), name, campus), weather)
    if len(weather) and meter.daily.index.isin(weather.index).mean() == 0:
        raise BadInput(f"--temperature has none of the days of {meter.name}.")
    lots = days.get(building, {})
    past = meter.daily[meter.daily.index < pd.Timestamp(min(lots))] if lots else meter.daily
    return MeterResult(
        building,
        meter,
        compare(meter.daily, _by_date(lots), weather),
        _weeks_needed(past, weather, campus.trial, saving),
        *(_per_kwh(meter, each) for each in (campus.energy.prices, campus.energy.kg_co2)),
    )


def _by_date(lots: dict[dt.date, bool]) -> pd.Series:
    return pd.Series(list(lots.values()), pd.DatetimeIndex(list(lots)), bool)


def _aligned(meter: Meter, weather: pd.Series) -> Meter:
    """Settles whether a meter was read as each day began or ended, by weekends and weather."""
    if not (meter.may_be_a_day_early and len(meter.daily)):
        return meter
    later = meter.daily.shift(freq="D")
    gain = misfit(meter.daily, weather) - misfit(later, weather)
    if abs(gain) < _CLEARLY_BETTER:
        raise BadInput(
            f"{meter.name} has dates alone, so it may have been read as each "
            "day began or as it ended. Add the time of day, like 00:00 or 23:59."
        )
    when = "ended" if gain > 0 else "began"
    note = f"By its weekends and the weather, it was read as each day {when}."
    return meter._replace(daily=later if gain > 0 else meter.daily, notes=[*meter.notes, note])


def _weeks_needed(
    past: pd.Series, weather: pd.Series, trial: TrialSettings | None, saving: float
) -> int | None:
    """The weeks that a trial needs, from mock trials on a meter's past.

    They are in the trial's season a year before, if the past holds it, or else in every season.
    """
    if past.empty:
        return None
    first = past.index[0].date()
    seasons = [day.date() for day in pd.date_range(first, past.index[-1], freq="8W-MON")] or [first]
    for starts in ([trial.start - dt.timedelta(weeks=52)] if trial else [], seasons):
        found = []
        for start, seed in ((start, seed) for start in starts for seed in range(_MOCK_SEEDS)):
            mock = TrialSettings(buildings=("mock",), start=start, weeks=_MOCK_WEEKS, seed=seed)
            lots = _by_date({day: mock.draws_design("mock", day) for day in mock.days})
            if (own := compare(past, lots, weather)) and len(own.days) >= _MIN_MOCK_DAYS:
                found.append(weeks_needed(own.effect, len(own.days) / 7, saving))
        if found:
            return median_low(found)
    return None


def _per_kwh(meter: Meter, factors: PerFuel) -> float | None:
    factor: float | None = getattr(factors, UNIT_OF[meter.fuel]) if meter.fuel else None
    if factor is None or not meter.is_energy:
        return None
    return factor / KWH_PER_THERM if meter.fuel == "gas" else factor


def _check_the_record(result: TrialResult, store: Store, timetable: Timetable) -> None:
    today = timetable.campus.today()
    with closing(Database.of(store.folder)) as database:
        for building, days in result.days.items():
            if not (past := {day: lot for day, lot in days.items() if day < today}):
                return
            if not (database.exists() and database.record.spans()):
                result.notes.append("No service has kept a record, so no day could be checked.")
                return
            result.departures += departures(building, past, timetable.in_service(), database.record)


def _add_estimates(result: TrialResult, store: Store) -> None:
    """Replays the same days, with the weather year that `savings` was last given."""
    compared = [(each, each.comparison.days) for each in result.meters if each.comparison]
    if not compared:
        return
    if not (weather := savings_file(store.folder, WEATHER)).exists():
        result.notes.append("To see the estimate beside the meters, run `roomcast savings` once.")
        return
    dates = [day.date() for _, days in compared for day in days.index[[0, -1]]]
    case = estimate_store(store, read_weather(weather), min(dates), max(dates))
    savings = {match_key(row.name): row.saving for row in case.rows["building"]}
    for each, days in compared:
        if saving := savings.get(match_key(result.campus.building(each.building))):
            by_fuel = {"electricity": saving.electricity_kwh, "district": saving.district_kwh}
            by_fuel["gas"] = saving.gas_therms * KWH_PER_THERM
            kwh = by_fuel.get(each.meter.fuel or "", saving.energy_kwh)
            each.estimated_kwh = kwh * len(days) / len(case.days)
