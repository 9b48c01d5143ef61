"""Reads an EPW weather year, as EnergyPlus's "Auxiliary Programs" guide defines the format."""

import calendar
import datetime as dt
import gzip
import io
import math
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.errors import BadInput
from training.reports.savings.moist_air import humidity_at_dew_points, standard_pressure_pa

MAX_BYTES = 20_000_000
"""An hourly year is under 2 MB."""
LEAP_YEAR = 2000
"""Weather is kept on a leap year's calendar, so that every date has a place."""
HOURS = 366 * 24
_LEAP_DAY = slice(59 * 24, 60 * 24)
_DAY_NUMBERS = {
    (month, day): dt.date(LEAP_YEAR, month, day).timetuple().tm_yday - 1
    for month in range(1, 13)
    for day in range(1, calendar.monthrange(LEAP_YEAR, month)[1] + 1)
}
_BLANK_LINE = re.compile(r"[\s,]*")
_GET_ONE = "Download a year in EPW format, for instance from climate.onebuilding.org."


class _Field(NamedTuple):
    name: str
    column: int
    lowest: float
    highest: float
    missing: float
    """The format marks a missing value with this number, or a larger one."""


_DRY_BULB = _Field("dry-bulb temperature", 6, -70, 70, 99.9)
_DEW_POINT = _Field("dew point", 7, -70, 70, 99.9)
_GLOBAL = _Field("global horizontal radiation", 13, 0, 2000, 9999)
_DIRECT = _Field("direct normal radiation", 14, 0, 2000, 9999)
_DIFFUSE = _Field("diffuse horizontal radiation", 15, 0, 2000, 9999)
_FIELDS = (_DRY_BULB, _DEW_POINT, _GLOBAL, _DIRECT, _DIFFUSE)
_GROUND_REFLECTANCE = 0.2
_PRESSURE_COLUMN = 9
_PRESSURES_PA = (31_000, 120_000)


class Outdoors(NamedTuple):
    """The weather in each of some hours."""

    temperature_c: Floats
    humidity: Floats
    """kg of water for each kg of dry air."""
    sun_w_per_m2: Floats
    """On a wall, as the mean of every way that it may face."""
    pressure_pa: float
    """The site's usual pressure."""

    def take(self, positions: Ints, axis: int) -> "Outdoors":
        return Outdoors(
            self.temperature_c.take(positions, axis),
            self.humidity.take(positions, axis),
            self.sun_w_per_m2.take(positions, axis),
            self.pressure_pa,
        )


@dataclass(frozen=True)
class Weather:
    place: str
    utc_offset_hours: float
    """The offset of the file's clock, which keeps standard time all year."""
    year: Outdoors

    def on(self, days: list[dt.date], zone: dt.tzinfo) -> Outdoors:
        """The weather by day and hour of a campus's clock, which may keep summer time."""
        starts = []
        for day in days:
            shift = round(_hours_from_utc(day, zone) - standard_hours(day.year, zone))
            starts.append(24 * _DAY_NUMBERS[day.month, day.day] - shift)
        return self.year.take(np.add.outer(starts, np.arange(24)) % HOURS, axis=0)


def standard_hours(year: int, zone: dt.tzinfo) -> float:
    """A zone's winter offset from UTC. Its own `dst` may count from summer, as Ireland's does."""
    return min(_hours_from_utc(dt.date(year, month, 15), zone) for month in (1, 7))


def _hours_from_utc(day: dt.date, zone: dt.tzinfo) -> float:
    offset = dt.datetime.combine(day, dt.time(12), zone).utcoffset() or dt.timedelta()
    return offset.total_seconds() / 3600


def read_weather(path: Path) -> Weather:
    """A whole year of hours from an EPW file: plain, gzipped, or in a zip archive."""
    text = weather_bytes(path).decode("utf-8-sig", errors="replace")
    numbered = enumerate(io.StringIO(text, newline=None), 1)
    lines = [(number, line) for number, line in numbered if not _BLANK_LINE.fullmatch(line)]
    if not lines or _heading(lines[0][1]) != "LOCATION":
        if "LOCATION" in text[:40]:
            raise BadInput(
                f"{path} has been saved with other separators, quotes or lines than the EPW format "
                "allows. Use the file as it was downloaded."
            )
        raise BadInput(
            f'{path} is not an EPW weather file: it does not begin with "LOCATION,". {_GET_ONE}'
        )
    place, utc_offset, elevation = _location(path, lines[0][1])
    headings = [_heading(line) for _, line in lines[:20]]
    if "DATA PERIODS" not in headings:
        raise BadInput(f"{path} is cut short or damaged: its DATA PERIODS line is missing.")
    first = headings.index("DATA PERIODS") + 1
    temperature, dew_point, *radiation, pressure = _hours(path, lines[first:]).T
    sun = _sun_on_a_wall(*radiation)
    usual_pressure = standard_pressure_pa(elevation)
    # Many stations report no pressure; the elevation then gives it closely enough.
    reported = (pressure > _PRESSURES_PA[0]) & (pressure < _PRESSURES_PA[1])
    pressure = np.where(reported, pressure, usual_pressure)
    humidity = humidity_at_dew_points(np.minimum(dew_point, temperature), pressure)
    return Weather(place, utc_offset, Outdoors(temperature, humidity, sun, usual_pressure))


def _sun_on_a_wall(on_ground: Floats, direct: Floats, diffuse: Floats) -> Floats:
    """Beam, sky and ground parts under an even sky (ASHRAE Handbook - Fundamentals, chapter 14).

    The beam's level part is what its upright part leaves. Over all the ways that a wall may face,
    1/pi of that strikes it. A wall sees half of the sky, and half of the ground.
    """
    level = np.sqrt(np.maximum(direct**2 - (on_ground - diffuse) ** 2, 0))
    return np.asarray(level / np.pi + (diffuse + _GROUND_REFLECTANCE * on_ground) / 2, np.float32)


def weather_bytes(path: Path) -> bytes:
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive, archive.open(_member(path, archive)) as member:
                content = member.read(MAX_BYTES + 1)
        else:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                content = file.read(MAX_BYTES + 1)
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, RuntimeError) as error:
        raise BadInput(
            f"{path} cannot be unpacked, so it is cut short or damaged: {error}. Download it again."
        ) from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise BadInput(f"{path} holds over {MAX_BYTES // 10**6} MB, so it is not one weather year.")
    return content


def _member(path: Path, archive: zipfile.ZipFile) -> str:
    names = [
        name
        for name in archive.namelist()
        if name.lower().endswith(".epw") and not name.startswith("__MACOSX/")
    ]
    if not names:
        raise BadInput(f"{path} holds no .epw file. {_GET_ONE}")
    if len(names) > 1:
        raise BadInput(
            f"{path} holds {len(names)} weather files ({', '.join(names[:3])}). Unpack the one "
            "that you want."
        )
    return names[0]


def _heading(line: str) -> str:
    return line.partition(",")[0].strip().upper()


def _location(path: Path, line: str) -> tuple[str, float, float]:
    """The place's name, its clock's offset from UTC in hours, and its elevation in metres."""
    cells = [cell.strip() for cell in line.split(",")]
    for at in (6, 7, 8, 5):  # the latitude is seventh, unless a name has a comma in it
        latitude, longitude, utc_offset, elevation = map(_number, [*cells[at:], *[""] * 4][:4])
        is_a_place = abs(latitude) <= 90 and abs(longitude) <= 180
        if is_a_place and -12 <= utc_offset <= 14 and -1000 <= elevation <= 6000:
            break
    else:
        raise BadInput(f"{path}: its LOCATION line lacks a position, time zone and an elevation.")
    place = ", ".join(cell for cell in cells[1:4] if cell.strip("-"))
    return "".join(filter(str.isprintable, place))[:100] or path.name, utc_offset, elevation


def _hours(path: Path, lines: list[tuple[int, str]]) -> Floats:
    """A row for each hour of a leap year: each of `_FIELDS`, then the pressure."""
    shortest = min((line.count(",") + 1 for _, line in lines[:-1]), default=0)
    fewest_fields = max(shortest, _DIFFUSE.column + 2)
    rows: dict[int, list[float]] = {}
    for number, line in lines:
        cells = line.split(",")
        try:
            if len(cells) < fewest_fields:
                raise ValueError(f"it is cut short, after {len(cells)} fields")
            if (hour := _hour_of_year(cells)) in rows:
                raise ValueError(f"{_name(hour)} comes twice. Use one year, of one line an hour")
            rows[hour] = [_value(cells, field) for field in _FIELDS]
        except ValueError as error:
            raise BadInput(f"{path}, line {number}: {error}.") from None
        rows[hour].append(_number(cells[_PRESSURE_COLUMN]))
    table, seen = np.zeros((HOURS, len(_FIELDS) + 1), np.float32), np.zeros(HOURS, bool)
    if rows:
        table[list(rows)], seen[list(rows)] = list(rows.values()), True
    if not seen[_LEAP_DAY].any():
        table[_LEAP_DAY] = table[_LEAP_DAY.start - 24 : _LEAP_DAY.start]
        seen[_LEAP_DAY] = True
    if not seen.all():
        first_missing = int(seen.argmin())
        cut = not seen[max(first_missing, _LEAP_DAY.stop) :].any()
        raise BadInput(
            f"{path} {'is cut short' if cut else 'has missing hours'}: it lacks {(~seen).sum():,} "
            f"of the year's hours, the first being {_name(first_missing)}. {_GET_ONE}"
        )
    return table


def _hour_of_year(cells: list[str]) -> int:
    try:
        month, day, hour = map(int, cells[1:4])
        return 24 * _DAY_NUMBERS[month, day] + range(1, 25).index(hour)
    except (KeyError, ValueError):
        date = ",".join(cells[1:4])[:30]
        raise ValueError(f'"{date}" is not a month, a day and an hour from 1 to 24') from None


def _value(cells: list[str], field: _Field) -> float:
    if field.lowest <= (value := _number(cells[field.column])) <= field.highest:
        return value
    text = cells[field.column].strip()
    if not text or value >= field.missing:
        raise ValueError(f'the {field.name} is missing ("{text[:20]}"). Use a year without gaps')
    raise ValueError(
        f'the {field.name} is "{text[:20]}", not a number from {field.lowest} to {field.highest}'
    )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _name(hour_of_year: int) -> str:
    day = dt.date(LEAP_YEAR, 1, 1) + dt.timedelta(hour_of_year // 24)
    return f"hour {hour_of_year % 24 + 1} of {day.day} {day:%B}"
