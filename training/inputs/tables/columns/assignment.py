"""Which of a sheet's columns each field has so far, and the questions that are still open."""

import datetime as dt
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from occupancy.campus.weekdays import DAYS
from training.inputs.tables.categories import mapped
from training.inputs.tables.cells.dates import ANY_DATE, DATE, date_orders, read_date
from training.inputs.tables.cells.patterns import read_patterns
from training.inputs.tables.cells.text import tidy_cell
from training.inputs.tables.cells.times import read_span, read_time
from training.inputs.tables.columns.headers import (
    ColumnRole,
    HeaderLookup,
    Hint,
    hints_of,
    setting_of,
)
from training.inputs.tables.columns.profile import Kind, Profile, profile_of
from training.inputs.tables.memory import SheetChoices
from training.inputs.tables.questions import BLANK, Question, one_of, quoted
from training.inputs.tables.sheet import Sheet

DATE_FIELDS = ("dates", "start_date", "end_date")
_MAX_SHOWN = 8
_ANY_SUMMER = dt.date(2000, 7, 1).toordinal()


@dataclass(eq=False)
class Column:
    """One of a sheet's columns, with what its header says and what its cells hold."""

    at: int
    header: str
    raw: pd.Series
    why_unused: str = ""

    @cached_property
    def profile(self) -> Profile:
        return profile_of(self.raw)

    @cached_property
    def cells(self) -> pd.Series:
        return pd.Series(mapped(self.raw, tidy_cell), self.raw.index)

    @cached_property
    def hints(self) -> frozenset[Hint]:
        return hints_of(self.header)

    def says(self, *hints: Hint) -> bool:
        return not self.hints.isdisjoint(hints)

    def holds(self, *kinds: Kind) -> bool:
        return self.profile.holds(*kinds)

    def values(self, read: Callable[[str], float]) -> pd.Series:
        """Each row's number, or NaN where `read` finds none above 0."""

        def value(cell: str) -> float:
            try:
                return read(cell.strip().partition("\n")[0].partition(";")[0])
            except ValueError:
                return 0

        numbers = pd.Series(list(map(value, self.cells.cat.categories)), dtype=float)
        by_row = numbers.where(numbers > 0).take(self.cells.cat.codes.to_numpy())
        return by_row.set_axis(self.raw.index)

    @cached_property
    def start_minutes(self) -> pd.Series:
        """When each row's time, range or whole meeting starts."""

        def start(cell: str) -> int:
            if (first := read_patterns(cell)[0]).start_time:
                return read_span(first.start_time, first.end_time)[0]
            return read_time(DATE.sub("", cell).strip(" T,"))

        return self.values(start)


class Assignment:
    """A sheet's columns while they are given their fields. `taken` has the choices so far."""

    def __init__(
        self, sheet: Sheet, columns: list[Column], names: HeaderLookup, choices: SheetChoices
    ) -> None:
        self.sheet, self.columns, self.names, self.choices = sheet, columns, names, choices
        self.taken: dict[ColumnRole, Column] = {}
        self.guessed: set[Column] = set()
        self.misfits: dict[ColumnRole, Column] = {}
        """Columns whose header plainly names a field that their cells do not fit."""
        self.empty: dict[ColumnRole, Column] = {}
        """Columns whose header names a field, but that hold nothing."""
        self.questions: dict[ColumnRole, Question] = {}
        self.is_room_list = False
        self._doubts: dict[Column, str] = {}

    def has(self, *fields: str) -> bool:
        return any(field in fields for field, _ in self.taken)

    def of(self, *fields: str) -> list[Column]:
        """The columns of these fields, in the order of the fields."""
        return [c for field in fields for (own, _), c in self.taken.items() if own == field]

    def lacks(self, *fields: str, first_only: bool = False) -> bool:
        """Whether none of the fields has a column, is turned off, or is being asked about."""
        settled = (*self.taken, *self.questions)
        is_met = any(field in fields and (slot < 2 or not first_only) for field, slot in settled)
        return not (is_met or any(self.names.is_off((field, 0)) for field in fields))

    def is_named(self, field: str) -> bool:
        """Whether campus.toml says which column it is."""
        return (field, 0) in self.names.named

    def free(self, *kinds: Kind) -> list[Column]:
        """The filled columns that nothing has taken or ruled out, of these kinds or of any."""
        open_ones = (column for column in self.unused if not column.why_unused)
        return [c for c in open_ones if (c.holds(*kinds) if kinds else c.profile.cells)]

    @property
    def unused(self) -> list[Column]:
        return [column for column in self.columns if column not in self.taken.values()]

    @property
    def has_times(self) -> bool:
        within = (c.holds(Kind.PATTERN, Kind.TIME_RANGE) for c in self.of("days", *DAYS))
        return self.has("times", "start_time") or any(within)

    @property
    def lacks_end(self) -> bool:
        return self.lacks("end_time", "duration") and not self.patterns_give("end_time")

    @property
    def has_days(self) -> bool:
        return self.has("days", *DAYS) or self.patterns_give("days")

    @property
    def has_own_dates(self) -> bool:
        """Whether each row is on one date, and so needs no days."""
        starts, ends = self.of("start_date"), self.of("end_date")
        if starts and ends:
            return self.days_between(starts[0], ends[0]) <= 1
        return (
            any(column.holds(Kind.MOMENT) for column in self.of("start_time"))
            or any(not column.holds(Kind.DATES) for column in self.of("dates"))
            or (bool(starts or self.patterns_give("dates")) and not self.has_days)
        )

    def patterns_give(self, part: str, share: float = 0.3) -> bool:
        """Whether the cells that hold a whole meeting have this part of a `Pattern`."""
        return any(
            column.profile.share_where(lambda cell: getattr(read_patterns(cell)[0], part)) > share
            for column in self.of("days", "times", *DAYS)
            if column.holds(Kind.PATTERN, Kind.TIME_RANGE)
        )

    def day_numbers(self, column: Column) -> pd.Series:
        """Each row's date as an ordinal, to compare columns by. Its order is only guessed."""
        return column.values(lambda cell: read_date(cell, self._date_order, _ANY_SUMMER))

    def days_between(self, first: Column, last: Column) -> float:
        return float((self.day_numbers(last) - self.day_numbers(first)).median())

    @cached_property
    def _date_order(self) -> str:
        dated = (c for c in self.columns if c.holds(Kind.DATE, Kind.DATES, Kind.MOMENT))
        cells = [date for c in dated for cell in c.profile.cells for date in ANY_DATE.findall(cell)]
        return next((order for order, is_shown in date_orders(cells).items() if is_shown), "")

    def ask(
        self,
        field: str,
        likely: Sequence[Column],
        doubt: str = "",
        slot: int = 0,
        without: str = "if none does",
        may_recall: bool = True,
    ) -> None:
        """Ask which column holds a field, unless it is remembered.

        `without` says what the answer "" means, if that is an answer.
        """
        role = field, slot
        key, misfit = setting_of(role), self.misfits.get(role)
        if may_recall and role not in self.taken and self._take_remembered(role):
            return
        doubt = doubt or f"no header says plainly which column is `{key}`"
        if misfit:
            doubt = f"{quoted(misfit.header)} is headed as `{key}`, but holds {misfit.profile.kind}"
        shown = [column for column in likely if column is not misfit][:_MAX_SHOWN]
        hint = one_of(column.header for column in shown) or "its header"
        ranked = list(dict.fromkeys([*likely, *self.free(), *self.columns]))
        shown = [misfit, *shown] if misfit else shown
        others = ", ".join(quoted(column.header) for column in ranked if column not in shown)
        details = list(map(_with_examples, shown))
        if others:
            details.append(f"The other columns: {others}")
        self.questions[role] = Question(
            f"{self.sheet}: {doubt}.",
            "columns",
            key,
            f'{hint}; or "" {without}' if without else hint,
            tuple(column.header for column in ranked),
            tuple(details),
            self.sheet.path.name,
            without=without,
        )

    def _take_remembered(self, role: ColumnRole) -> bool:
        known = self.choices.recall(setting_of(role))
        if known == "":
            self.names.named[role] = ""
            return True
        for column in self.columns:
            is_free = column not in (*self.taken.values(), self.misfits.get(role))
            if column.header == known and is_free and not column.profile.share(Kind.NAME):
                self.taken[role] = column
                return True
        return False

    def ask_to_ignore(self, columns: Sequence[Column], doubt: str) -> None:
        """Ask about unused columns that may matter. One setting answers all such doubts."""
        if not columns:
            return
        self._doubts |= dict.fromkeys(
            columns, f"{self.sheet}: {quoted(columns[0].header)} {doubt}."
        )
        headers = tuple(column.header for column in self._doubts)
        self.questions["ignore_columns", 0] = Question(
            "\n".join(dict.fromkeys(self._doubts.values())),
            "files",
            "ignore_columns",
            f"{', '.join(map(quoted, headers))}, to read without them",
            headers,
            tuple(map(_with_examples, self._doubts))[:_MAX_SHOWN],
            blank=f'["{BLANK}"]',
        )


def _with_examples(column: Column) -> str:
    return f"{quoted(column.header)}: {column.profile.examples()}"


def without_repeats(
    columns: Iterable[Column], read: Callable[[Column], pd.Series] = lambda column: column.cells
) -> list[Column]:
    """Each column that differs from those before it: in its text, or in what `read` makes of it."""
    kept: dict[Column, pd.Series] = {}
    for column in columns:
        if not any(map((values := read(column)).equals, kept.values())):
            kept[column] = values
    return list(kept)
