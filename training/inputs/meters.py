"""Reads a meter's export, or outdoor temperatures, into one value for each day."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.settings.energy import KWH_PER_THERM, Fuel
from occupancy.errors import BadInput
from occupancy.names import match_key
from occupancy.terminal import some_names
from occupancy.wording import counted
from training.inputs.sensors.columns import SensorColumns, field_of, read_columns
from training.inputs.sensors.values import read_values, says_failed
from training.inputs.tables.categories import where
from training.inputs.tables.cells.timestamps import UNREADABLE, read_moments
from training.inputs.tables.columns.headers import HeaderLookup
from training.inputs.tables.memory import Memory
from training.inputs.tables.opening import open_sheets
from training.inputs.tables.questions import quoted
from training.inputs.tables.rows import refuse_if_many
from training.inputs.tables.sheet import Sheet

_KWH_PER_UNIT = {"KWH": 1.0, "MWH": 1000.0, "WH": 0.001, "MJ": 1 / 3.6, "GJ": 1000 / 3.6}
_KWH_PER_UNIT |= {"THERM": KWH_PER_THERM, "KBTU": KWH_PER_THERM / 100, "MMBTU": 10 * KWH_PER_THERM}
_KW_PER_UNIT = {"KW": 1.0, "MW": 1000.0}
_TIME_HEADER = re.compile(
    r"((TIMESTAMP|INTERVAL|PERIOD|HOUR|READ|READING|USAGE)-)*(START|BEGINNING|END|ENDING|DATE)"
    r"(-(DATE|TIME|UTC|LOCAL))*"
)
_VALUE_HEADER = "|".join([*_KWH_PER_UNIT, r"\bKW\b|VALUE|READING|USAGE|CONSUMPTION"])
_TEMPERATURE_HEADER = r"TEMP|DRY-?BULB|\bOAT\b"
_ENDING = re.compile(r"\b(END|ENDING|ENDS)\b")
_FUELS: dict[Fuel, str] = {
    "gas": r"GAS|\bTHERMS?\b",
    "electricity": "ELEC",
    "district": "DISTRICT|STEAM|CHILLED|HOT-WATER",
}
_DAY, _HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
_NEAR_MIDNIGHT = 6 * _HOUR
"""A register that is read so near midnight parts the days well enough: fans stop at night."""
_MIN_SHARE_OF_DAY, _MAX_FALLING_SHARE = 0.9, 0.1
_MAX_CLASHING_SHARE = 0.05
_SPIKE = 5
"""A day with so many times the use of a high day is a fault of the meter."""
_HOTTEST_DAY_C = 45


class Meter(NamedTuple):
    name: str
    daily: pd.Series
    """By date. In kWh, if `is_energy`. A day that is not whole is left out."""
    is_energy: bool
    fuel: Fuel | None
    may_be_a_day_early: bool
    """Whether it has dates alone that may mean either midnight, as a register's may."""
    notes: list[str]


class _MeterSeries(NamedTuple):
    name: str
    values: pd.Series
    """By campus time, in order."""
    words: str
    """Its header, units, titles and file name, in that order, as a `match_key`."""
    has_times: bool
    marks_ends: bool
    """Whether each time is that at which its interval ended."""


def read_meter(path: Path, building: str, campus: CampusSettings) -> Meter:
    trend = _read_trend(path, campus, rf"\b{re.escape(match_key(building))}\b")
    values = trend.values[trend.values >= 0]
    if len(values) < 2:
        raise BadInput(f"{trend.name} has too few readings.")
    if (step := values.index.to_series().diff().median()) > _DAY + _HOUR:
        raise BadInput(
            f"{trend.name} has a reading every {step / _DAY:.0f} days. A trial needs one each day."
        )
    changes = values[values > 0].diff().dropna()
    is_register = (changes < 0).sum() < _MAX_FALLING_SHARE * (changes > 0).sum()
    notes = [f"It is read as {'a running total' if is_register else 'the use in each interval'}."]
    if is_register:
        daily = _from_register(trend, values[values > 0], notes)
    else:
        daily = _summed(values.shift(-1 if trend.marks_ends else 0, "s"), step)
    if zeros := int((daily == 0).sum()):
        notes.append(f"Left out as missing: {counted(zeros, 'day')} of 0.")
    if (is_spike := daily > _SPIKE * daily[daily > 0].quantile(0.95, "lower")).any():
        days = some_names([f"{day:%Y-%m-%d}" for day in daily.index[is_spike]])
        notes.append(f"Left out, as far above any other day: {days}.")
    daily = daily[(daily > 0) & ~is_spike]

    units = {unit: kw * (step / _HOUR) * (step <= _HOUR) for unit, kw in _KW_PER_UNIT.items()}
    units |= _KWH_PER_UNIT
    words = (
        word.removesuffix("S") for word in re.sub(r"\b([KM])-W", r"\1W", trend.words).split("-")
    )
    kwh = next((units[word] for word in words if word in units), 0)
    fuels = [
        (at.start(), fuel) for fuel, word in _FUELS.items() if (at := re.search(word, trend.words))
    ]
    is_unclear = (is_register or trend.marks_ends) and not trend.has_times
    fuel = min(fuels)[1] if fuels else None
    return Meter(trend.name, daily * (kwh or 1), bool(kwh), fuel, is_unclear, notes)


def read_temperatures(path: Path, campus: CampusSettings) -> pd.Series:
    """Each day's mean in °C. Fahrenheit is known by its header, or by its size."""
    trend = _read_trend(path, campus, _TEMPERATURE_HEADER)
    possible = trend.values[trend.values.between(-90, 140)]  # stations mark a gap with -9999
    daily = possible.groupby(pd.DatetimeIndex(possible.index).normalize()).mean()
    is_fahrenheit = (
        re.search(r"\b(DEG)?F\b|FAHRENHEIT", trend.words) or daily.max() > _HOTTEST_DAY_C
    )
    return (daily - 32) / 1.8 if is_fahrenheit else daily


def _summed(values: pd.Series, step: pd.Timedelta) -> pd.Series:
    """Each day's use. One that lacks a few intervals is made up from its others."""
    days = values.groupby(pd.DatetimeIndex(values.index).normalize())
    share = days.size() / round(_DAY / step)
    return (days.sum() / share.clip(upper=1))[share >= _MIN_SHARE_OF_DAY]


def _from_register(trend: _MeterSeries, values: pd.Series, notes: list[str]) -> pd.Series:
    """Each day's use from a running total, by the readings nearest to its two midnights."""
    times = pd.DatetimeIndex(values.index)
    midnights = pd.date_range(times[0].normalize(), times[-1].normalize() + _DAY)
    read = values[~times.duplicated()].reindex(
        midnights, method="nearest", tolerance=_NEAR_MIDNIGHT
    )
    if read.count() < 2:
        raise BadInput(
            f"{trend.name} is a running total that is not read within six hours of midnight, when "
            "a trial's days change. Export it by the hour."
        )
    daily = -read.diff(-1).dropna()
    rolled_over = daily + 10 ** np.ceil(np.log10(read[daily.index]))
    is_rollover = (daily < 0) & (rolled_over <= 2 * daily.quantile(0.95))
    notes += [f"It rolled over on {day:%Y-%m-%d}." for day in daily.index[is_rollover]]
    daily = daily.mask(is_rollover, rolled_over)
    # After a fall or a halt, the next rise may hold more than its own day.
    is_broken = (daily < 0) | (daily.shift() <= 0) & (daily > 0)
    if is_broken.any():
        notes.append(
            f"Left out, as it went back or caught up: {counted(int(is_broken.sum()), 'day')}."
        )
    return daily[~is_broken]


def _read_trend(path: Path, campus: CampusSettings, own_header: str) -> _MeterSeries:
    """A file's one series. `own_header` is a pattern for its column, or its rows, among others."""
    columns, timed = _columns_and_times(path)
    sheet = columns.sheet
    cells = _own_rows(sheet.tidy_text(range(len(sheet.header))), timed, own_header)
    day, *time = (cells[at].astype(str) for at in timed)
    stamps = (day + " " + time[0]).str.strip() if time else day
    cells, texts = cells[stamps != ""], stamps[stamps != ""].tolist()
    column, values = _value_column(sheet, cells, timed, own_header)
    if (status := columns.first("quality")) is not None:
        values = values.mask(cells[status].astype(str).map(says_failed))

    choices = Memory({}, campus.files).choices_for(sheet, "readings")
    time_header = " ".join(sheet.header[at] for at in timed)
    moments = read_moments(texts, time_header, campus.zone, choices)
    faults = (f"{sheet}, row {cells.index[at]}: {why}." for at, why in moments.faults.items())
    refuse_if_many(len(moments.faults) + len(sheet.damaged), len(cells), faults)
    is_sound = (moments.at != UNREADABLE) & ~cells.index.isin(sheet.damaged)
    grouped = pd.Series(values.to_numpy(), moments.at)[is_sound].dropna().groupby(level=0)
    if ((by_moment := grouped.max()) != grouped.min()).mean() > _MAX_CLASHING_SHARE:
        raise BadInput(f"{sheet} has several values for the same times. Give each meter a file.")
    times = pd.to_datetime(by_moment.index, unit="s", utc=True).tz_convert(campus.zone)
    units = [cell for at in (column, *columns.fields.get("unit", ())) for cell in cells[at].head(1)]
    words = match_key(" ".join([sheet.header[column], *units, *sheet.titles, path.stem]))
    has_times = any(":" in text or text.isdecimal() for text in texts)
    marks_ends = bool(_ENDING.search(match_key(time_header)))
    return _MeterSeries(
        str(sheet), by_moment.set_axis(times.tz_localize(None)), words, has_times, marks_ends
    )


def _own_rows(cells: pd.DataFrame, timed: Sequence[int], own_header: str) -> pd.DataFrame:
    """The rows of one meter, where times repeat and a column names each row's meter."""
    for at in list(cells):
        if cells.duplicated(list(timed)).mean() > _MAX_CLASHING_SHARE:
            is_own = where(cells[at], lambda cell: re.search(own_header, match_key(cell)))
            cells = cells[is_own] if is_own.any() else cells
    return cells


def _value_column(
    sheet: Sheet, cells: pd.DataFrame, timed: Sequence[int], own_header: str
) -> tuple[int, pd.Series]:
    """The position and the numbers of the one column of values. Of several, headers choose."""
    numbers = {at: _numbers(cells[at]) for at in range(len(sheet.header)) if at not in timed}
    likely = [at for at, own in numbers.items() if 2 * own.count() > (cells[at] != "").sum()]
    for wanted in (own_header, "|".join(_KWH_PER_UNIT), _VALUE_HEADER):
        likely = [at for at in likely if re.search(wanted, match_key(sheet.header[at]))] or likely
    if len(likely) != 1:
        headers = some_names([quoted(sheet.header[at]) for at in likely]) or "none"
        raise BadInput(
            f"{sheet} must have one column of numbers beside its times. It has {headers}."
        )
    return likely[0], numbers[likely[0]]


def _columns_and_times(path: Path) -> tuple[SensorColumns, Sequence[int]]:
    """The first sheet with times, and their columns. An interval's start goes before its end."""
    names = HeaderLookup(CampusSettings(), path, of_readings=True)

    def names_time(cell: str) -> bool:
        return bool(_TIME_HEADER.fullmatch(match_key(cell)))

    def is_header(cell: str) -> bool:
        names_values = re.search(f"{_VALUE_HEADER}|{_TEMPERATURE_HEADER}", match_key(cell))
        return bool(names_values or field_of(cell, names)) or names_time(cell)

    for sheet in open_sheets(path, is_header):
        columns = read_columns(sheet, CampusSettings(), names)
        others = [at for at, header in enumerate(sheet.header) if names_time(header)]
        others.sort(key=lambda at: bool(_ENDING.search(match_key(sheet.header[at]))))
        if timed := columns.time or others[:1]:
            return columns, timed
    raise BadInput(f"{path} has no column of times. Head it `timestamp` or `interval end`.")


def _numbers(cells: pd.Series) -> pd.Series:
    read = read_values(cells.cat.categories.tolist())
    numbers = [
        each.number if each.state == "read" and not each.is_word else np.nan for each in read
    ]
    return pd.Series(np.array(numbers, float)[cells.cat.codes], cells.index)
