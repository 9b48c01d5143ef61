"""Finds the trends in a sheet, whether it is wide, long, or holds one point."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.arrays import Ints
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import PLACEHOLDERS
from occupancy.names import ZONE
from occupancy.sensors.readings import HAND, GivenKind, sensor_name
from training.inputs.sensors.columns import Points, SensorColumns, kind_of_name, trend_names
from training.inputs.sensors.values import is_airflow
from training.inputs.tables.categories import distinct, where
from training.inputs.tables.cells.numbers import read_people
from training.inputs.tables.cells.places import is_elsewhere, read_place
from training.inputs.tables.questions import Question, Unanswered, one_of, quoted

_SHOWN = 8


class TrendPlace(NamedTuple):
    """A room as a file or a setting names it."""

    building: str
    room: str
    campus: str = ""
    seats: int = 0
    named_by: str = ""
    """The option or setting that named it; empty if the file's own rows did."""

    @property
    def name(self) -> str:
        return f"{self.building} {self.room}".strip()


class Trend(NamedTuple):
    """Where one sensor's values lie in a sheet."""

    name: str
    place: TrendPlace
    kind: GivenKind | None
    """None where only its values can tell."""
    column: int
    rows: Ints
    exits: int | None = None
    """For a door counter, the column of those who left. `column` then has those who came."""
    sensor: str = ""


class TrendFinder:
    def __init__(self, columns: SensorColumns, room: str, campus: CampusSettings) -> None:
        self._columns, self._sheet, self._room, self._campus = columns, columns.sheet, room, campus
        self._points = Points(campus)
        self._value = self._value_column()
        self._has_airflow = any(map(is_airflow, columns.kinds))
        wanted = {at for each in columns.fields.values() for at in each} | columns.points.keys()
        if self._value is not None:  # any other column may name the point
            wanted = set(range(len(self._sheet.header)))
        self.cells = self._sheet.tidy_text(sorted(wanted))
        self._every_row: Ints = np.arange(len(self.cells))

    def trends(self) -> list[Trend]:
        return [own for trend in self._trends() for own in self._by_sensor(trend)]

    def _by_sensor(self, trend: Trend) -> Iterator[Trend]:
        """A trend parted by its `sensor` column. All the doors of a room make one counter."""
        column = self._columns.first("sensor")
        if column is None or trend.exits is not None:
            yield trend
            return
        for (cell,), rows in _groups(self.cells.iloc[trend.rows], [column]):
            name = sensor_name(cell)
            sensor = name if name == HAND else trend.sensor or name
            yield trend._replace(rows=trend.rows[rows], sensor=sensor)

    def _trends(self) -> list[Trend]:
        if not any((self.cells[at] != "").any() for at in self._columns.time):
            raise BadInput(f"{self._sheet} has a header but no rows with a time. Export it again.")
        has_rooms = self._columns.first("room", *["zone"] * self._has_airflow) is not None
        if self._columns.counts_doors and (has_rooms or self._room):
            return [*self._by_header(), *self._through_doors()]
        if has_rooms and self._columns.kinds and not self._room:
            return list(self._by_header())
        if named := list(self._by_points()):
            return self._in_the_room_given(named)
        if not (self._room or has_rooms):
            raise self._unplaced()
        found = list(self._by_header() if self._columns.kinds else self._by_value_column())
        if not found:
            raise self._unplaced()
        return found

    def _value_column(self) -> int | None:
        """The column of values: the one headed so, or else the only one beside the time."""
        others = [at for at, name in enumerate(self._sheet.header) if name]
        others = [at for at in others if at not in self._columns.time]
        if len(others) == 1:
            return others[0]
        if "value" in self._columns.fields:
            return self._columns.first("value")
        kinds = self._columns.kinds
        return self._columns.first(*kinds) if len(kinds) == 1 and self._campus.points else None

    def _by_points(self) -> Iterator[Trend]:
        names, columns = trend_names(self._sheet), self._columns.points.items()
        found = [(names[at], key, at, self._every_row) for at, key in columns]
        if not found and self._value is not None:
            found = [(n, self._points.get(n), self._value, rows) for n, rows in self._named_rows()]
        for name, key, column, rows in found:
            point = self._campus.points[key]
            place = TrendPlace("", point.place, named_by=f"campus.toml, points.{quoted(name)}")
            yield Trend(name, place, point.kind, column, rows, sensor=sensor_name(key))

    def _named_rows(self) -> Iterator[tuple[str, Ints]]:
        """Rows that name a point in some column; or all, if the file's name or a title does."""
        taken = np.zeros(len(self.cells), bool)
        for at in sorted(set(map(int, self.cells.columns)) - {self._value, *self._columns.time}):
            mine = np.flatnonzero(where(self.cells[at], self._points.get) & ~taken)
            taken[mine] = True
            for (name,), rows in _groups(self.cells.iloc[mine], [at]):
                yield name, mine[rows]
        sheet = self._sheet
        titles = (sheet.name, sheet.path.stem, sheet.path.name, *sheet.titles)
        if not taken.any() and (title := next(filter(self._points.get, titles), None)):
            yield title, self._every_row

    def _in_the_room_given(self, trends: list[Trend]) -> list[Trend]:
        if not self._room:
            return trends
        if len({trend.place.room for trend in trends}) > 1:
            raise BadInput(f"{self._sheet} holds points of several rooms. Pass it without ROOM=.")
        return [trend._replace(place=self._given_place()) for trend in trends]

    def _by_header(self) -> Iterator[Trend]:
        chosen = {kind: self._only_column(kind) for kind in self._columns.kinds}
        for place, rows in self._places():
            for kind, column in chosen.items():
                name = self._sheet.header[column]
                sensor = HAND if sensor_name(name) == HAND else ""
                yield Trend(name, place, kind, column, rows, sensor=sensor)

    def _through_doors(self) -> Iterator[Trend]:
        entries, exits = (self._columns.fields[field][0] for field in ("entries", "exits"))
        for place, rows in self._places():
            yield Trend(self._sheet.header[entries], place, "headcount", entries, rows, exits)

    def _only_column(self, kind: GivenKind) -> int:
        claimed = self._columns.fields[kind]
        first, *rivals = [at for at in claimed if (self.cells[at] != "").any()] or claimed
        if any(self.cells[at].tolist() != self.cells[first].tolist() for at in rivals):
            names = [self._sheet.header[at] for at in (first, *rivals)]
            if len(set(names)) == 1:
                raise BadInput(
                    f"{self._sheet} has two columns named {quoted(names[0])}. Rename one."
                )
            doubt = f"{self._sheet}: {' or '.join(map(quoted, names))} could be the {kind}."
            raise Unanswered([Question(doubt, "columns", kind, one_of(names), tuple(names))])
        return first

    def _by_value_column(self) -> Iterator[Trend]:
        """The trends of a column of values, whose kinds a column of names may give."""
        if self._value is None:
            return
        naming = [at for each in ("name", "sensor") for at in self._columns.fields.get(each, ())]
        for place, rows in self._places():
            groups = list(_groups(self.cells.iloc[rows], naming))
            groups = [(names, own) for names, own in groups if any(names) or not naming]
            for names, own in groups:
                name = " ".join(names)
                kind = "headcount" if HAND in map(sensor_name, names) else kind_of_name(name)
                if kind or len(groups) == 1:
                    yield Trend(name or self._sheet.path.stem, place, kind, self._value, rows[own])

    def _places(self) -> Iterator[tuple[TrendPlace, Ints]]:
        if self._room:
            room = self._columns.first("room")
            if room is not None and len(set(self.cells[room].unique()) - {""}) > 1:
                raise BadInput(f"{self._sheet} names its own rooms. Pass it without ROOM=.")
            yield self._given_place(), self._every_row
            return
        fields = {
            "building": self._columns.first("building"),
            "room": self._columns.first("room"),
            "campus": self._columns.first("campus"),
            "seats": self._columns.first("room_capacity", "capacity"),
            "zone": self._columns.first("zone") if self._has_airflow else None,
        }
        present = {field: at for field, at in fields.items() if at is not None}
        for cells, rows in _groups(self.cells, list(present.values())):
            named = dict.fromkeys(fields, "") | dict(zip(present, cells, strict=True))
            if named["zone"] and not named["room"]:
                yield TrendPlace("", ZONE + named["zone"]), rows
                continue
            split = read_place(named["building"], named["room"], "building" in present)
            if is_elsewhere(named["building"], named["room"], split):
                split = "", ""
            building = self._campus.building(split[0])
            yield TrendPlace(building, split[1], named["campus"], _seats(named["seats"])), rows

    def _given_place(self) -> TrendPlace:
        return TrendPlace("", self._room, named_by=f"--counts {self._room}={self._sheet.path}")

    def _unplaced(self) -> BadInput:
        """The error for a sheet whose room is unknown, with `[points]` lines to paste."""
        sheet, naming = self._sheet, self._columns.first("name", "sensor")
        names = [n for at, n in enumerate(trend_names(sheet)) if n and at not in self._columns.time]
        if self._value is not None and naming is not None:
            names = [name for name in self.cells[naming].cat.categories if name]
        elif self._value is not None and not self._columns.kinds:
            names = [sheet.path.stem]
        names = [name for name in names if kind_of_name(name)] or names
        lines = [
            f'{json.dumps(name, ensure_ascii=False)} = {{ room = "____", '
            f'kind = "{kind_of_name(name) or "____"}" }}'
            for name in names[:_SHOWN]
        ]
        if self._room or self._columns.first("room") is not None:
            doubt = (
                f"{sheet} has no column that reads as `headcount`, `co2_ppm`, `motion` or "
                "`devices`. "
                'Name one under [columns] in campus.toml, as headcount = "____".'
            )
        else:
            doubt = (
                f"{sheet} does not say which room it is of. For one room, pass it as "
                f"--counts ROOM={sheet.path}."
            )
        return BadInput(
            f"{doubt} Or name its trends in campus.toml, each with its room and a kind of "
            "headcount, co2_ppm, motion or devices:\n\n[points]\n" + "\n".join(lines)
        )


def _groups(cells: pd.DataFrame, columns: list[int]) -> Iterator[tuple[tuple[str, ...], Ints]]:
    """Each combination of these columns' texts, with the positions of its rows."""
    if not columns:
        yield (), np.arange(len(cells))
    elif len(cells):
        texts, codes = distinct(cells, columns)  # type: ignore[arg-type]
        ends = np.cumsum(np.bincount(codes))[:-1]
        yield from zip(texts, np.split(np.argsort(codes, kind="stable"), ends), strict=True)


def _seats(text: str) -> int:
    try:
        seats = read_people(text)
    except ValueError:
        return 0
    return 0 if seats in PLACEHOLDERS else max(seats, 0)
