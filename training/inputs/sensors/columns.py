"""What the headers of a count file or a trend export mean."""

import re
from collections import defaultdict
from dataclasses import dataclass
from operator import attrgetter

from occupancy.campus.settings.campus import CampusSettings
from occupancy.names import match_key
from occupancy.sensors.readings import GIVEN_KINDS, GivenKind, Kind
from training.inputs.tables.cells.text import tidy_cell
from training.inputs.tables.columns.headers import SET_BY_HAND, ColumnRole, HeaderLookup
from training.inputs.tables.columns.profile import Kind as CellKind
from training.inputs.tables.columns.profile import profile_of
from training.inputs.tables.sheet import Sheet

_HINTS: dict[Kind, re.Pattern[str]] = {
    "co2_ppm": re.compile(r"CO-?2|CARBON-DIOXIDE"),
    "devices": re.compile(r"\b(DEVICES|CLIENTS|(DEVICE|CLIENT|WI-?FI)-COUNT)\b"),
    "headcount": re.compile(r"\b(COUNTS?|HEADCOUNT|PEOPLE|OCCUPANTS?|PERSONS)\b"),
    "motion": re.compile(r"\b(MOTION|PIR|PRESENCE|OCCUPIED|OCC)\b"),
}
_NOT_A_ROOMS_READING = re.compile(
    r"\b(SP|SPT|STPT|SETPOINT|SET-POINT|LIMIT|ALARM|OUTDOOR|OUTSIDE|OA|SLOPE|CMD|SCHED\w*|IN|OUT)\b"
)
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
_KEY_LINE = re.compile(r"(Point_\d+):\s+(\S+)", re.IGNORECASE)
_HINTED = 1000


@dataclass(frozen=True)
class SensorColumns:
    """Where in a sheet of readings each field and each point is."""

    sheet: Sheet
    fields: dict[str, list[int]]
    """For each field, the columns that have the best claim to it."""
    points: dict[int, str]
    """The columns that `[points]` names, each with its name there."""
    named: set[ColumnRole]
    """The fields that campus.toml gives a column."""
    guessed: list[str]

    def first(self, *fields: str) -> int | None:
        return next((self.fields[each][0] for each in fields if each in self.fields), None)

    @property
    def time(self) -> list[int]:
        """The columns of the time: one, or a date's and a time's."""
        day, time = self.first("dates", "start_date"), self.first("times", "start_time")
        stamp = self.first("timestamp")
        if stamp is not None:
            return [stamp]
        return [at for at in (day, time) if at is not None]

    @property
    def kinds(self) -> list[GivenKind]:
        return [
            kind
            for kind in GIVEN_KINDS
            if kind in self.fields and not (kind == "headcount" and self.counts_doors)
        ]

    @property
    def time_header(self) -> str:
        return " ".join(self.sheet.labels[at] for at in self.time)

    @property
    def counts_doors(self) -> bool:
        return {"entries", "exits"} <= self.fields.keys()

    @property
    def lists_meetings(self) -> bool:
        """Whether each row is a class with its count, and not a reading."""
        has = self.fields.keys()
        is_dated = "timestamp" not in has and bool({"dates", "start_date"} & has)
        return is_dated and {"headcount", "room"} <= has and bool({"end_time", "enrollment"} & has)


class Points:
    """Finds a name in `[points]` by any spelling, with or without a unit in brackets."""

    def __init__(self, campus: CampusSettings) -> None:
        self._names = {match_key(name): name for name in campus.points}

    def get(self, name: str) -> str:
        """The point's name as campus.toml spells it, or an empty one."""
        if not (self._names and name):
            return ""
        own = self._names.get(match_key(name))
        return own or self._names.get(match_key(without_unit(name)), "")


def read_columns(sheet: Sheet, campus: CampusSettings, names: HeaderLookup) -> SensorColumns:
    claims: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for at, header in enumerate(sheet.labels):
        if claim := field_of(header, names):
            claims[claim[0]].append((claim[1], at))
    fields = {
        field: [at for rank, at in ranked if rank == min(ranked)[0]]
        for field, ranked in claims.items()
    }
    guessed = []
    if fields.keys().isdisjoint(("timestamp", "dates", "start_date", "times", "start_time")):
        profiles = (profile_of(cells) for _, cells in sheet.all_text().items())
        stamps = [at for at, profile in enumerate(profiles) if profile.holds(CellKind.MOMENT)]
        if len(stamps) == 1 and not names.is_off(("timestamp", 0)):
            fields["timestamp"], guessed = stamps, ["timestamp"]
    points = Points(campus)
    named = {
        at: points.get(name) or points.get(sheet.header[at])
        for at, name in enumerate(trend_names(sheet))
    }
    by_column = {at: point for at, point in named.items() if point}
    return SensorColumns(sheet, fields, by_column, set(names.named), guessed)


def trend_names(sheet: Sheet) -> list[str]:
    """Each column's header, or the name that a key above the table gives it."""
    key = {line[1]: line[2] for line in map(_KEY_LINE.match, sheet.titles) if line}
    return [key.get(header, header) for header in sheet.header]


def field_of(header: str, names: HeaderLookup) -> tuple[str, int] | None:
    """A header's field, and a rank that is lower the surer that is."""
    if names.ignores(header):
        return None
    bare = re.sub(r"(?i)[ _]utc$", "", without_unit(header))
    if matches := [each for each in map(names.match, (header, bare)) if each]:
        best = min(matches, key=attrgetter("rank"))
        return best.field, -1 if best.rank == SET_BY_HAND else max(best.rank, 0) // 10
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
