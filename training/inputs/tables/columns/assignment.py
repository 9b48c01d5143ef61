"""Which of a sheet's columns each field has so far, and the questions that are still open."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from training.inputs.tables.categories import mapped
from training.inputs.tables.cells.text import tidy_cell
from training.inputs.tables.columns.header_lookup import FieldSlot, HeaderLookup, setting_of
from training.inputs.tables.columns.hints import Hint, hints_of
from training.inputs.tables.columns.profile import Kind, Profile, profile_of
from training.inputs.tables.questions import BLANK, Question, one_of, quoted
from training.inputs.tables.sheet import Sheet

_MAX_CANDIDATES = 8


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


class Assignment:
    """Each step of `choose_columns` takes columns for fields here, or asks about them."""

    def __init__(self, sheet: Sheet, columns: list[Column], names: HeaderLookup) -> None:
        self.sheet, self.columns, self.names = sheet, columns, names
        self.taken: dict[FieldSlot, Column] = {}
        self.misfits: dict[FieldSlot, Column] = {}
        """Columns whose header plainly names a field that their cells do not fit."""
        self.questions: dict[FieldSlot, Question] = {}
        self._doubts: list[str] = []
        self._doubted: list[Column] = []

    def has(self, *fields: str) -> bool:
        return any(field in fields for field, _ in self.taken)

    def of(self, *fields: str) -> list[Column]:
        """The columns of these fields, in the order of the fields."""
        return [c for field in fields for place, c in self.taken.items() if place[0] == field]

    def is_settled(self, *fields: str) -> bool:
        """Whether one of the fields has a column, is turned off, or is being asked about."""
        asked = any(field in fields for field, _ in self.questions)
        return asked or self.has(*fields) or any(self.names.is_off((f, 0)) for f in fields)

    def take(self, field: str, column: Column, slot: int = 0) -> None:
        self.taken[field, slot] = column

    def free(self, *kinds: Kind) -> list[Column]:
        """The filled columns that nothing has taken or ruled out, of these kinds or of any."""
        return [
            column
            for column in self.columns
            if not (column.why_unused or column in self.taken.values())
            and (column.holds(*kinds) if kinds else column.profile.cells)
        ]

    def ask(
        self,
        field: str,
        candidates: Sequence[Column],
        doubt: str = "",
        slot: int = 0,
        without: str = "if none does",
    ) -> None:
        """Ask which column holds a field. `without` says what the answer "" means."""
        key, shown = setting_of((field, slot)), candidates[:_MAX_CANDIDATES]
        doubt = doubt or f"more than one column could be `{key}`"
        if misfit := self.misfits.get((field, slot)):
            doubt = f"{quoted(misfit.header)} is headed as `{key}`, but holds {misfit.profile.kind}"
            shown = [misfit, *(column for column in shown if column is not misfit)]
        hint = one_of(column.header for column in shown if column is not misfit) or "its header"
        self.questions[field, slot] = Question(
            f"{self.sheet}: {doubt}.",
            "columns",
            key,
            f'{hint}; or "" {without}' if without else hint,
            tuple(f"{quoted(column.header)}: {column.profile.examples()}" for column in shown),
            self.sheet.path.name,
        )

    def ask_to_ignore(self, columns: Sequence[Column], doubt: str) -> None:
        """Ask about unused columns that may matter. One setting answers all such doubts."""
        self._doubts.append(f"{self.sheet}: {doubt}")
        self._doubted += [column for column in columns if column not in self._doubted]
        shown = self._doubted[:_MAX_CANDIDATES]
        self.questions["ignore_columns", 0] = Question(
            "\n".join(self._doubts),
            "files",
            "ignore_columns",
            f"{', '.join(quoted(column.header) for column in self._doubted)}, to read without them",
            tuple(f"{quoted(column.header)}: {column.profile.examples()}" for column in shown),
            blank=f'["{BLANK}"]',
        )

    def take_or_ask(self, field: str, candidates: Sequence[Column], slot: int = 0) -> None:
        """The only candidate is used. Columns with the same cells count as one."""
        different = without_repeats(candidates)
        if len(different) == 1:
            self.take(field, different[0], slot)
        elif different:
            self.ask(field, different, slot=slot)


def without_repeats(
    columns: Iterable[Column], read: Callable[[str], float] | None = None
) -> list[Column]:
    """Each column that differs from those before it: in its text, or in what `read` makes of it."""
    kept: list[tuple[Column, pd.Series]] = []
    for column in columns:
        values = column.values(read) if read else column.cells
        if not any(values.equals(earlier) for _, earlier in kept):
            kept.append((column, values))
    return [column for column, _ in kept]


def preferring(columns: Sequence[Column], *hints: Hint) -> list[Column]:
    """Those whose headers have one of the hints, or all where none has."""
    return [column for column in columns if column.says(*hints)] or list(columns)
