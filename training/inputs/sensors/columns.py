"""What the headers of a count file or a trend export mean."""

import re
from collections import defaultdict
from dataclasses import dataclass

from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.settings.sensors import Point
from occupancy.names import match_key
from occupancy.sensors.readings import KINDS, Kind
from training.inputs.tables.cells.text import tidy_cell
from training.inputs.tables.columns.header_lookup import SET_BY_HAND, HeaderLookup
from training.inputs.tables.columns.headers import header_key
from training.inputs.tables.sheet import Sheet

_SPELLINGS = {
    "timestamp": "ts, datetime, date time, date and time, time stamp, timestamp, local time, "
    "sample time, log time, time of sample, created at, last changed",
    "dates": "date",
    "times": "time",
    "co2_ppm": "co2, co2 ppm, carbon dioxide, co2 concentration, co2 level",
    "motion": "motion, pir, presence, occupied, motion detected",
    "value": "value, val, object value, present value, point value, reading, state, data",
    "name": "point, point name, point id, name, object name, name path reference, trend, "
    "trend name, tag, sensor, sensor name, sensor id, entity id, id, kind, type, sensor type, "
    "metric, measurement",
    "quality": "status, quality, reliability, status flags",
    "unit": "unit, units, uom",
}
_FIELD_OF = {header_key(s): name for name, each in _SPELLINGS.items() for s in each.split(",")}
_HINTS: dict[Kind, re.Pattern[str]] = {
    "co2_ppm": re.compile(r"CO-?2|CARBON-DIOXIDE"),
    "headcount": re.compile(r"\b(COUNTS?|HEADCOUNT|PEOPLE|OCCUPANTS?|PERSONS)\b"),
    "motion": re.compile(r"\b(MOTION|PIR|PRESENCE|OCCUPIED|OCC)\b"),
}
_NOT_A_ROOMS_READING = re.compile(
    r"\b(SP|SPT|STPT|SETPOINT|SET-POINT|LIMIT|ALARM|OUTDOOR|OUTSIDE|OA|SLOPE|CMD|SCHED\w*|IN|OUT)\b"
)
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
_KEY_LINE = re.compile(r"(Point_\d+):\s+(\S+)", re.IGNORECASE)
_SET_BY_HAND, _KNOWN, _HINTED = range(3)


@dataclass(frozen=True)
class Columns:
    """Positions in a sheet."""

    sheet: Sheet
    fields: dict[str, list[int]]
    """For each field, the columns that have the best claim to it."""
    points: dict[int, Point]
    """The columns that `[points]` names."""

    def first(self, *fields: str) -> int | None:
        return next((self.fields[each][0] for each in fields if each in self.fields), None)

    @property
    def time(self) -> list[int]:
        """One column, or a date's and a time's."""
        day, time = self.first("dates", "start_date"), self.first("times", "start_time")
        stamp = self.first("timestamp")
        if stamp is not None:
            return [stamp]
        return [at for at in (day, time) if at is not None]

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind in KINDS if kind in self.fields]

    @property
    def lists_meetings(self) -> bool:
        """Whether each row is a class with its count, and not a reading."""
        has = self.fields.keys()
        is_dated = "timestamp" not in has and bool({"dates", "start_date"} & has)
        return is_dated and {"headcount", "room"} <= has and bool({"end_time", "enrollment"} & has)


class Points:
    """`[points]`, by any spelling of a name, with or without a unit in brackets."""

    def __init__(self, campus: CampusSettings) -> None:
        self._points = {match_key(name): point for name, point in campus.points.items()}

    def get(self, name: str) -> Point | None:
        if not (self._points and name):
            return None
        return self._points.get(match_key(name)) or self._points.get(match_key(without_unit(name)))


def read_columns(sheet: Sheet, campus: CampusSettings) -> Columns:
    claims: dict[str, list[tuple[float, int]]] = defaultdict(list)
    names = HeaderLookup(campus, sheet.path)
    for at, header in enumerate(sheet.header):
        if claim := field_of(header, names):
            claims[claim[0]].append((claim[1], at))
    fields = {
        field: [at for rank, at in ranked if rank == min(ranked)[0]]
        for field, ranked in claims.items()
    }
    points = Points(campus)
    named = {
        at: points.get(name) or points.get(sheet.header[at])
        for at, name in enumerate(trend_names(sheet))
    }
    return Columns(sheet, fields, {at: point for at, point in named.items() if point})


def trend_names(sheet: Sheet) -> list[str]:
    """Each column's header, or the name that a key above the table gives it."""
    key = {line[1]: line[2] for line in map(_KEY_LINE.match, sheet.titles) if line}
    return [key.get(header, header) for header in sheet.header]


def field_of(header: str, names: HeaderLookup) -> tuple[str, float] | None:
    """A header's field, and a rank that is lower the surer that is."""
    if names.ignores(header):
        return None
    bare = re.sub(r"(?i)[ _]utc$", "", without_unit(header))
    found = names.match(header) or names.match(bare)
    if found and found.rank == SET_BY_HAND:
        return found.field, _SET_BY_HAND
    if field := _FIELD_OF.get(header_key(bare)):
        return None if names.is_off((field, 0)) else (field, _KNOWN)
    if found:
        return found.field, _KNOWN + found.rank // 10 / 10
    kind = kind_of_name(header)
    return (kind, _HINTED) if kind and not names.is_off((kind, 0)) else None


def kind_of_name(name: str) -> Kind | None:
    """What the words of a trend's name suggest that it measures."""
    key = match_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("\u2082", "2")))
    if _NOT_A_ROOMS_READING.search(key) or "%" in name:
        return None
    if key == "OCCUPANCY":
        return "headcount"
    return next((kind for kind, hint in _HINTS.items() if hint.search(key)), None)


def without_unit(header: str) -> str:
    return _BRACKETS.sub("", tidy_cell(header))


def unit_of(header: str) -> str:
    found = _BRACKETS.search(tidy_cell(header))
    return found[1].strip() if found else ""
