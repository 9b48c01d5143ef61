"""Reads the trends of one sheet into series, and accounts for every row that gives none."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy.arrays import Flags, Floats, Ints
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.sensors.readings import (
    AIRFLOW,
    HAND,
    MAX_CFM,
    MIN_CO2_PPM,
    GivenKind,
    Kind,
    Series,
    stored_kind,
)
from training.inputs.report import FileReport, RowOutcome
from training.inputs.sensors.columns import SensorColumns, kind_of_name, unit_of
from training.inputs.sensors.doors import is_running_total, people_inside
from training.inputs.sensors.on_change import NO_VALUE, filled, is_logged_on_change
from training.inputs.sensors.trends import Trend, TrendFinder, TrendPlace
from training.inputs.sensors.values import (
    is_airflow,
    is_foreign,
    kind_of_unit,
    read_values,
    says_failed,
)
from training.inputs.tables.categories import distinct, where
from training.inputs.tables.cells.timestamps import UNREADABLE, read_moments
from training.inputs.tables.columns.headers import Hint, hints_of
from training.inputs.tables.memory import SheetChoices
from training.inputs.tables.questions import Question, Unanswered, one_of, quoted
from training.inputs.tables.rows import refuse_if_many

_IMPOSSIBLE = MAX_CFM + 1


class FoundSeries(NamedTuple):
    """One trend's readings, before its place is matched to a room."""

    place: TrendPlace
    series: Series
    name: str
    rows: Ints
    """The positions of its rows in the sheet."""


@dataclass
class SheetReadings:
    report: FileReport
    numbers: Ints
    outcomes: Ints
    """Each row's number, and what became of it: -1 if it has no value."""
    found: list[FoundSeries] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many values were left out, by the reason."""
    on_campus_clock: bool = False


class _ValueColumn:
    """A column's distinct values, read once, and which of them each row has."""

    def __init__(self, cells: pd.Series, are_airflows: bool) -> None:
        self.texts, self.codes = cells.cat.categories.tolist(), cells.cat.codes.to_numpy()
        self.values = read_values(self.texts, are_airflows)
        self._states = np.array([value.state for value in self.values], str)
        self._numbers = np.array([value.number for value in self.values], float)

    def are(self, state: str, rows: Ints) -> Flags:
        found: Flags = (self._states == state)[self.codes[rows]]
        return found

    def numbers_in(self, rows: Ints) -> Floats:
        return self._numbers.take(self.codes[rows])


class SheetReader:
    def __init__(
        self, columns: SensorColumns, room: str, campus: CampusSettings, choices: SheetChoices
    ) -> None:
        self._sheet, self._columns, self._zone = columns.sheet, columns, campus.zone
        self._headers = headers = self._sheet.labels
        if not columns.time:
            doubt = f"{self._sheet} has no column that reads as `timestamp`."
            asked = Question(doubt, "columns", "timestamp", one_of(headers), tuple(headers))
            raise Unanswered([asked])
        finder = TrendFinder(columns, room, campus)
        self._cells, self._trends = finder.cells, finder.trends()
        report = FileReport(str(self._sheet), "readings", guessed=columns.guessed)
        report.columns["timestamp"] = " and ".join(self._headers[at] for at in columns.time)
        self._result = SheetReadings(
            report, self._cells.index.to_numpy(), np.full(len(self._cells), -1)
        )
        self._values: dict[tuple[int, bool], _ValueColumn] = {}
        self._broken: dict[int, str] = dict(self._sheet.damaged)
        self._is_sound = ~self._cells.index.isin(self._broken) & ~self._repeats_header()
        self._has_failed = np.zeros(len(self._cells), bool)
        if (quality := columns.first("quality")) is not None:
            self._has_failed = where(self._cells[quality], says_failed)

        stamps, self._stamp_codes = distinct(self._cells, columns.time)  # type: ignore[arg-type]
        self._stamps = [" ".join(stamp).strip() for stamp in stamps]
        self._moments = read_moments(self._stamps, columns.time_header, campus.zone, choices)
        self._result.on_campus_clock = self._moments.on_campus_clock

    def read(self) -> SheetReadings:
        for trend in self._trends:
            self._read_trend(trend)
        result, report = self._result, self._result.report
        result.outcomes[self._cells.index.isin(self._broken)] = RowOutcome.BROKEN
        report.rows = int((result.outcomes >= 0).sum())
        report.broken = [
            f"{self._sheet}, row {n}: {why}." for n, why in sorted(self._broken.items())
        ]
        refuse_if_many(len(report.broken), report.rows, report.broken)
        if not report.rows:
            raise BadInput(f"{self._sheet} has a header but no readings. Export it again.")
        return result

    def _repeats_header(self) -> Flags:
        """Which rows repeat the header, as in exports that were pasted together."""
        first = self._columns.time[0]
        return where(self._cells[first], lambda cell: cell and cell == self._sheet.header[first])

    def _read_trend(self, trend: Trend) -> None:
        column = self._column(trend.column, is_airflow(trend.kind))
        rows = trend.rows[self._is_sound[trend.rows] & ~column.are("blank", trend.rows)]
        least = RowOutcome.NO_VALUE if trend.place.room else RowOutcome.NO_ROOM
        self._result.outcomes[rows] = self._result.outcomes[rows].clip(least)
        if not trend.place.room:
            return
        rows = self._without_broken(rows, column, self._headers[trend.column])
        has_failed = column.are("failed", rows) | self._has_failed[rows]
        self._result.left_out["marked as failed"] += int(has_failed.sum())
        if has_failed.all():
            return
        numbers, at = column.numbers_in(rows), self._moments.at[self._stamp_codes[rows]]
        given: GivenKind = "headcount"
        if trend.exits is not None:
            exits = self._column(trend.exits).numbers_in(rows)
            numbers = people_inside(at, numbers, exits, self._zone)
        else:
            given = self._kind(trend, column, rows[~has_failed])
            if given == "headcount" and trend.sensor != HAND:
                self._ask_about_doors(trend, at[~has_failed], numbers[~has_failed])
        self._result.report.columns.setdefault(given, self._headers[trend.column])
        kind, factor = stored_kind(given)
        if kind == AIRFLOW:
            numbers = numbers.clip(min=0) * factor
        numbers = np.rint(numbers) if kind in ("co2_ppm", AIRFLOW) else np.ceil(numbers)  # of means
        if kind == "motion":  # some sensors count movements
            numbers = numbers.clip(max=1)
        numbers = np.where(numbers < 0, _IMPOSSIBLE, numbers.clip(max=_IMPOSSIBLE))
        series = Series.of("", kind, at, np.where(has_failed, NO_VALUE, numbers), trend.sensor)

        is_a_trend = bool(trend.place.named_by)
        if trend.sensor != HAND and is_logged_on_change(series, is_a_trend):
            whole = filled(series)
            if len(whole.at) > len(series.at):
                self._note(trend, "is logged on change, so each value holds until the next")
            series = whole
        sound = series.where(series.values != NO_VALUE)
        self._result.found.append(FoundSeries(trend.place, sound, trend.name, rows[~has_failed]))

    def _ask_about_doors(self, trend: Trend, at: Ints, numbers: np.ndarray) -> None:
        """Ask whether a count is of those who came in, if it only grows or stands beside exits."""
        is_a_point = trend.place.named_by.startswith("campus.toml")
        if is_a_point or ("headcount", 0) in self._columns.named:
            return
        exits = [h for h in self._headers if Hint.LEAVING in hints_of(h) and not kind_of_name(h)]
        has_entries = any(Hint.ENTERING in hints_of(h) for h in self._headers if h != trend.name)
        if is_running_total(at, numbers) or (exits and not has_entries):
            name = quoted(self._headers[trend.column])
            doubt = (
                f"{self._sheet}: {name} may count those who came in, and not those who are in the "
                f"room. If so, name it as `entries` under [columns] instead, and "
                f"{quoted(exits[0]) if exits else 'the column of those who left'} as `exits`."
            )
            hint = f"{name}, if it is the people in the room"
            raise Unanswered([Question(doubt, "columns", "headcount", hint, tuple(self._headers))])

    def _column(self, at: int, are_airflows: bool = False) -> _ValueColumn:
        if (at, are_airflows) not in self._values:
            self._values[at, are_airflows] = _ValueColumn(self._cells[at], are_airflows)
        return self._values[at, are_airflows]

    def _without_broken(self, rows: Ints, column: _ValueColumn, header: str) -> Ints:
        has_no_time = self._moments.at[self._stamp_codes[rows]] == UNREADABLE
        has_no_value = column.are("unreadable", rows)
        numbers = self._cells.index
        for row in rows[has_no_value].tolist():
            code = column.codes[row]
            text, why = quoted(column.texts[code]), column.values[code].why_unreadable
            self._broken[numbers[row]] = f"{quoted(header)} is {text}: {why}"
        for row in rows[has_no_time].tolist():
            code = self._stamp_codes[row]
            stamp, why = quoted(self._stamps[code]), self._moments.faults[code]
            self._broken[numbers[row]] = f"{quoted(self._columns.time_header)} is {stamp}: {why}"
        return np.compress(~(has_no_time | has_no_value), rows)

    def _kind(self, trend: Trend, column: _ValueColumn, rows: Ints) -> GivenKind:
        """What the values are. States and zeros and ones are never people, whatever the header."""
        values = [column.values[code] for code in np.unique(column.codes[rows])]
        units = {value.unit for value in values} | {unit_of(self._sheet.header[trend.column])}
        if (unit_column := self._columns.first("unit")) is not None:
            units |= set(self._cells[unit_column].iloc[rows].unique())
        if foreign := [unit for unit in units if is_foreign(unit, trend.kind)]:
            raise BadInput(
                f"{self._sheet}: {quoted(trend.name)} is in {min(foreign)}, so it is not "
                f"{trend.kind or 'a headcount, CO2 or motion'}. Name another trend or column."
            )
        kind = trend.kind or next(filter(None, map(kind_of_unit, units)), None)
        numbers = {value.number for value in values if value.number >= 0}
        is_state = any(value.is_word for value in values) or max(numbers, default=0) == 1
        if is_state and kind in (None, "headcount", "motion") and trend.sensor != HAND:
            if kind == "headcount":
                self._note(trend, "is only ever on or off, so it is taken as motion, not as people")
            return "motion"
        return kind or self._kind_by_size(trend, column.numbers_in(rows))

    def _kind_by_size(self, trend: Trend, numbers: np.ndarray) -> Kind:
        """A room empties at times, and its air never holds less CO2 than that outdoors."""
        if np.quantile(numbers, 0.05) >= MIN_CO2_PPM:
            return "co2_ppm"
        if np.median(numbers) < MIN_CO2_PPM and (numbers % 1 == 0).all():
            return "headcount"
        raise BadInput(
            f"{self._sheet} does not say what {quoted(trend.name)} measures. Add this to "
            "campus.toml, with a kind of headcount, co2_ppm, motion or devices:\n\n[points]\n"
            f'{quoted(trend.name)} = {{ room = {quoted(trend.place.room)}, kind = "____" }}'
        )

    def _note(self, trend: Trend, what: str) -> None:
        self._result.report.notes.append(f"{trend.place.name}: {quoted(trend.name)} {what}.")
