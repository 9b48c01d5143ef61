"""Which of a sheet's columns becomes which field. No other column is ever kept."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from occupancy.arrays import Flags
from occupancy.campus.settings.campus import CampusSettings
from training.inputs.tables.categories import constant, where
from training.inputs.tables.columns.assignment import Assignment, Column
from training.inputs.tables.columns.header_lookup import FieldSlot, HeaderLookup
from training.inputs.tables.columns.hints import Hint
from training.inputs.tables.columns.steps import Content, choose_columns, is_plain
from training.inputs.tables.questions import Question
from training.inputs.tables.sheet import Sheet

_TOTAL = re.compile(r"\s*(grand |sub)?totals?\b:?( for .*)?\s*", re.IGNORECASE)
_NOT_DATA = "headings, totals or notes"


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    headers: dict[FieldSlot, str]
    cells: dict[FieldSlot, pd.Series]
    """Tidy text by row number, without headings, totals and empty rows."""
    rows: int
    skipped: Counter[str]
    """How many other rows the sheet has, by what they are."""
    unused: list[tuple[str, str]]
    """Each other column's header, and why it is not used."""
    titles: pd.Series
    """Each row's title, if it has one. It only tells rows apart, and is never kept."""
    questions: list[Question]
    content: Content
    is_plain: bool
    """Whether it plainly holds that, where a workbook's sheet may also hold notes."""

    def has(self, *fields: str) -> bool:
        return any(field in fields for field, _ in self.cells)

    def header(self, field: str, slot: int = 0) -> str:
        named = (header for (name, _), header in self.headers.items() if name == field)
        return self.headers.get((field, slot)) or next(named, field)


def read_layout(sheet: Sheet, campus: CampusSettings, given_as: Content) -> Layout:
    table, skipped = _data_rows(sheet.text(range(len(sheet.header))), sheet)
    headers = [header or f"column {at + 1}" for at, header in enumerate(sheet.header)]
    columns = [Column(at, header, table[at]) for at, header in enumerate(headers)]
    assigned = Assignment(sheet, columns, HeaderLookup(campus, sheet.path))
    time_zone = campus.timezone.key if campus.timezone else ""
    content = choose_columns(assigned, given_as, time_zone) if len(table) else given_as

    cells = pd.DataFrame(
        {column.at: column.cells for column in assigned.taken.values()}, table.index
    )
    filled = sum((cells[at] != "" for at in cells), pd.Series(0, table.index))
    keep = filled > (0 if content == Content.ROOMS or len(cells.columns) < 2 else 1)
    if not keep.all():
        skipped[_NOT_DATA] += int((~keep).sum())
        cells = _only(cells, keep.to_numpy())
    unused = [column for column in columns if column not in assigned.taken.values()]
    titles = [c.raw for c in unused if c.says(Hint.TITLE) and not c.says(Hint.PERSON)]
    return Layout(
        sheet,
        {place: column.header for place, column in assigned.taken.items()},
        {place: cells[column.at] for place, column in assigned.taken.items()},
        int(keep.sum()),
        +skipped,
        [
            (c.header, _why_unused(c, assigned))
            for c in unused
            if sheet.header[c.at] or c.profile.cells
        ],
        (titles[0] if titles else pd.Series(constant("", len(table)), table.index))[keep],
        list(assigned.questions.values()),
        content,
        is_plain(assigned, content),
    )


def _only(table: pd.DataFrame, keep: Flags) -> pd.DataFrame:
    columns = {at: table[at][keep].cat.remove_unused_categories() for at in table}
    return pd.DataFrame(columns, table.index[keep])


def _data_rows(table: pd.DataFrame, sheet: Sheet) -> tuple[pd.DataFrame, Counter[str]]:
    """Without empty rows, headings of one cell, the header again, and totals."""
    filled, headers = np.zeros(len(table), int), np.zeros(len(table), int)
    for at, name in enumerate(sheet.header):
        filled += (table[at] != "").to_numpy()
        headers += (table[at] == name).to_numpy() & bool(name)
    keep = (filled > 1) & ((headers < 2) | (2 * headers < filled))
    for at in range(min(3, len(sheet.header))):
        keep &= ~where(table[at], _TOTAL.fullmatch)
    empty = int((filled == 0).sum())
    skipped = Counter(
        {
            "above the header": len(sheet.titles),
            "empty": empty,
            _NOT_DATA: int((~keep).sum()) - empty,
        }
    )
    return table if keep.all() else _only(table, keep), skipped


def _why_unused(column: Column, assigned: Assignment) -> str:
    if column.why_unused:
        return column.why_unused
    if not column.profile.cells:
        return "it is empty"
    found = assigned.names.match(column.header)
    if found and (other := assigned.taken.get((found.field, found.slot))):
        return f'"{other.header}" is `{found.field}`'
    if found and column in assigned.misfits.values():
        return f"it holds {column.profile.kind}, which `{found.field}` cannot take"
    return f"no field needs these {column.profile.kind}"
