"""A table as it lies in a file, and how its header is told from the titles above it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from occupancy.arrays import Flags, Ints
from training.inputs.tables.categories import mapped
from training.inputs.tables.cells.text import tidy_cell

HEAD_ROWS = 100
"""The header is looked for in this many rows."""

_SURE_HEADERS = 4
_SAMPLED_CELLS = 500
_NEARLY_AS_MANY = 0.75  # a second table, with a column more, must not hide the first
_VALUE = re.compile(r"\d[-\d:./ ]*([ap]m)?", re.IGNORECASE)

Recogniser = Callable[[str], bool]
"""Whether a cell is a header that the caller knows."""


class Sheet(ABC):
    """A text file or one sheet of a workbook. Rows are numbered as a spreadsheet shows them."""

    is_hidden = False

    def __init__(self, path: Path, name: str, head: list[list[str]], known: Recogniser) -> None:
        at = find_header(head, known)
        self.path = path
        self.name = name
        self.titles = [" ".join(row).strip() for row in head[:at]]
        self.header = [" ".join(cell.split()) for cell in head[at]]
        self.labels = [name or f"column {at + 1}" for at, name in enumerate(self.header)]
        """What settings and messages call each column: its header, or else its position."""
        self.first_row = at + 2
        self.damaged: dict[int, str] = {}
        """Rows whose cells cannot be trusted, and why. Known once the cells are read."""
        self.footers: list[int] = []
        """Short rows that are like no row of data. Known once the cells are read."""

    def __str__(self) -> str:
        return f'{self.path}, sheet "{self.name}"' if self.name else str(self.path)

    @abstractmethod
    def text(self, positions: Sequence[int]) -> pd.DataFrame:
        """These columns as categories of text, labelled by position and row number."""

    @abstractmethod
    def values(self) -> pd.DataFrame:
        """Every column, as numbers where it plainly holds numbers, labelled as in `text`."""

    def all_text(self) -> pd.DataFrame:
        return self.text(range(len(self.header)))

    def tidy_text(self, positions: Sequence[int]) -> pd.DataFrame:
        raw = self.text(positions)
        return pd.DataFrame({at: mapped(raw[at], tidy_cell) for at in raw}, raw.index)


def filled_cells(table: pd.DataFrame) -> Ints:
    """How many filled cells each row has."""
    counts = np.zeros(len(table), int)
    for at in table:
        counts += (table[at] != "").to_numpy()
    return counts


def are_like_the_rest(column: pd.Series, rows: Flags, rest: Flags) -> Flags:
    """Which of some rows have a cell whose letters and digits run as in a cell of the rest."""

    def shape(cell: str) -> str:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", cell.strip()))

    shapes = set(map(shape, column[rest].unique()[:_SAMPLED_CELLS])) if rows.any() else set()
    found = rows.copy()
    found[rows] = [shape(cell) in shapes for cell in column[rows]]
    return found


def looks_like_data(row: Sequence[str]) -> bool:
    """Whether a wide row has several cells that are numbers, times or dates, as no header has."""
    filled = [cell.strip() for cell in row if cell.strip()]
    return len(filled) > 3 and sum(map(bool, map(_VALUE.fullmatch, filled))) > 1


def find_header(head: list[list[str]], known: Recogniser) -> int:
    """The position of the row with most known headers, or else of the first as wide as the data."""
    scores = [sum(map(known, set(row))) for row in head]
    if max(scores) < _SURE_HEADERS:  # `Monday` and `Room 1` in a row of data are no headers
        scores = [0 if looks_like_data(row) else n for row, n in zip(head, scores, strict=True)]
    widths = [sum(bool(cell.strip()) for cell in row) for row in head]
    if max(scores) > 1:
        return next(
            at for at, n in enumerate(scores) if n > 1 and n >= _NEARLY_AS_MANY * max(scores)
        )
    if max(widths) == 1:
        numbers = (at for at, row in enumerate(head) if "".join(row).strip()[:1].isdigit())
        return max((at for at in range(next(numbers, 0)) if widths[at]), default=widths.index(1))
    usual = sorted(width for width in widths if width > 1)
    at = next(at for at, width in enumerate(widths) if width > 0.6 * usual[len(usual) // 2])
    is_data = all(_VALUE.fullmatch(cell.strip()) for cell in head[at])
    return at - 1 if at and is_data and scores[at - 1] else at  # under a partly blank header
