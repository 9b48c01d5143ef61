"""What reading made of each file, column and row. Commands print it, or give it as JSON."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from training.inputs.tables.questions import Question

EXAMPLES = 3


class RowOutcome(IntEnum):
    """What became of a row: elsewhere before `PLACED`, and in doubt after it.

    A row of several meetings takes the highest of theirs.
    """

    NO_ROOM = 0
    CANCELLED = 1
    NO_VALUE = 2
    PLACED = 3
    NO_TIME = 4
    UNCLEAR_STATUS = 5
    UNKNOWN_PLACE = 6
    BROKEN = 7

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


class UnknownPlace(NamedTuple):
    """A place, or a part of one, that names no room."""

    name: str
    may_mean: tuple[str, ...]
    """The ids of the rooms for which it is a near miss."""
    beside: tuple[str, ...] = ()
    """Those that it names for sure, as `SCI 101-103` does 101 and 103."""


@dataclass
class FileReport:
    """How one sheet or calendar was read. `placed`, `elsewhere` and `doubted` add up to `rows`."""

    name: str
    kind: str
    rows: int = 0
    placed: int = 0
    elsewhere: dict[str, int] = field(default_factory=dict)
    doubted: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[int]] = field(default_factory=dict)
    """The numbers of the first rows that were not placed, by the reason."""
    skipped: dict[str, int] = field(default_factory=dict)
    """The other rows, such as titles and totals, by what they are."""
    columns: dict[str, str] = field(default_factory=dict)
    """The header that became each field, by the field's key under [columns]."""
    guessed: list[str] = field(default_factory=list)
    """The fields whose columns were chosen by their cells alone."""
    unused: list[tuple[str, str]] = field(default_factory=list)
    """Each other column's header, and why it is not used."""
    values: dict[str, dict[str, int]] = field(default_factory=dict)
    """Distinct values with their counts, such as each day code."""
    broken: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def account(self, rows: ArrayLike, outcomes: ArrayLike) -> None:
        """Count each row once, from the outcomes of its meetings."""
        numbers = np.asarray(rows, int)
        highest = np.full(numbers.max(initial=0) + 1, -1)
        np.maximum.at(highest, numbers, np.asarray(outcomes, int))
        for outcome in RowOutcome:
            own = np.flatnonzero(highest == outcome)
            if outcome == RowOutcome.PLACED:
                self.placed = len(own)
            elif len(own):
                state = self.elsewhere if outcome < RowOutcome.PLACED else self.doubted
                state[outcome.words] = len(own)
                self.examples[outcome.words] = own[:EXAMPLES].tolist()


@dataclass
class Report:
    files: list[FileReport] = field(default_factory=list)
    unknown_places: Counter[UnknownPlace] = field(default_factory=Counter)
    """How many rows name each. They are shown, and never stored."""
    notes: list[str] = field(default_factory=list)

    @property
    def left_out(self) -> Counter[str]:
        """The rows of all files that were not placed, by the reason."""
        return sum((Counter(each.elsewhere | each.doubted) for each in self.files), Counter())
