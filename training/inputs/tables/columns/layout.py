"""Which of a sheet's columns becomes which field. No other column is ever kept."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from occupancy.arrays import Flags
from occupancy.campus.directory import Directory
from occupancy.campus.settings.campus import CampusSettings
from training.inputs.report import FileReport
from training.inputs.tables.categories import constant, mapped, where
from training.inputs.tables.cells.places import SPREADSHEET_ERROR, is_nowhere
from training.inputs.tables.cells.text import tidy_cell
from training.inputs.tables.cells.times import has_clock_range
from training.inputs.tables.columns.assignment import Assignment, Column
from training.inputs.tables.columns.checks import check_columns
from training.inputs.tables.columns.choosing import Content, choose_columns
from training.inputs.tables.columns.headers import ColumnRole, HeaderLookup, Hint, setting_of
from training.inputs.tables.columns.laboratories import mark_laboratories
from training.inputs.tables.memory import SheetChoices
from training.inputs.tables.sheet import Sheet, are_like_the_rest, filled_cells

_TOTAL = re.compile(r"\s*(grand |sub)?totals?\b:?( for .*)?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """A sheet's used columns, each under its field and slot."""

    sheet: Sheet
    choices: SheetChoices
    report: FileReport
    content: Content
    headers: dict[ColumnRole, str]
    cells: dict[ColumnRole, pd.Series]
    """Tidy text by row number, without headings, totals and empty rows."""
    titles: pd.Series
    """Each row's title, if it has one. It only tells rows apart, and is never kept."""
    is_plain: bool
    """Whether it plainly holds its content, where a workbook's sheet may also hold notes."""

    def has(self, *fields: str) -> bool:
        return any(field in fields for field, _ in self.cells)

    def header(self, field: str, slot: int = 0) -> str:
        named = (header for (name, _), header in self.headers.items() if name == field)
        return self.headers.get((field, slot)) or next(named, field)


def read_layout(
    sheet: Sheet, campus: CampusSettings, given_as: Content, choices: SheetChoices, known: Directory
) -> Layout:
    whole = sheet.all_text()
    filled = filled_cells(whole)
    table = _kept_rows(whole, _holds_data(whole, filled, sheet, given_as))
    columns = [Column(at, header, table[at]) for at, header in enumerate(sheet.labels)]
    assigned = Assignment(sheet, columns, HeaderLookup(campus, sheet.path), choices)
    content = given_as
    if len(table):
        content = choose_columns(assigned, given_as)
        check_columns(assigned, content, campus.timezone.key if campus.timezone else "", known)
    if not (content == Content.SECTIONS and _is_all_elsewhere(assigned)):
        choices.questions += assigned.questions.values()
    if assigned.is_room_list:
        mark_laboratories(assigned)

    used = {c.at: _tidy(c, field) for (field, _), c in assigned.taken.items()}
    cells = pd.DataFrame(used, table.index)
    keep = _says_enough(cells, assigned, content)
    cells, report = _kept_rows(cells, keep), _report(assigned, content)
    report.rows, empty = len(cells), int((filled == 0).sum())
    skipped = {"above the header": len(sheet.titles), "empty": empty}
    skipped["headings, totals or notes"] = len(whole) - len(cells) - empty
    report.skipped = {what: rows for what, rows in skipped.items() if rows}
    titles = [c.raw for c in assigned.unused if c.says(Hint.TITLE) and not c.says(Hint.PERSON)]
    return Layout(
        sheet,
        choices,
        report,
        content,
        {role: column.header for role, column in assigned.taken.items()},
        {role: cells[column.at] for role, column in assigned.taken.items()},
        (titles[0] if titles else pd.Series(constant("", len(table)), table.index))[keep],
        _is_plain(assigned, content),
    )


def _is_all_elsewhere(assigned: Assignment) -> bool:
    """Whether no row is in a room, so that no question about the other columns matters."""
    rooms = assigned.of("room")
    is_sure = len(rooms) == 1 and ("room", 0) not in assigned.questions
    return is_sure and all(map(is_nowhere, filter(None, rooms[0].cells.cat.categories)))


def _says_enough(cells: pd.DataFrame, assigned: Assignment, content: Content) -> Flags:
    """The rows with two used cells, a whole meeting, a listed or booked room, or damage."""
    keep: Flags = filled_cells(cells) >= min(cells.shape[1], 2)
    telling = [where(c.cells, has_clock_range) for c in assigned.of("days", "times", "room")]
    if content in (Content.ROOMS, Content.BOOKINGS):
        telling += [where(column.cells, bool) for column in assigned.of("room")[:1]]
    for each in (*telling, cells.index.isin(assigned.sheet.damaged)):
        keep |= each
    return keep


def _is_plain(assigned: Assignment, content: Content) -> bool:
    if assigned.sheet.is_hidden:  # it may only hold the choices of a drop-down list
        return assigned.has_times and assigned.has("room")
    if content == Content.ROOMS:
        return assigned.has("room") and not assigned.choices.questions
    is_placed = assigned.has("room", "room_capacity")
    return content == Content.READINGS or assigned.has_times or is_placed


def _report(assigned: Assignment, content: Content) -> FileReport:
    taken = {setting_of(role): column for role, column in assigned.taken.items()}
    unused = (c for c in assigned.unused if assigned.sheet.header[c.at] or c.profile.cells)
    return FileReport(
        str(assigned.sheet),
        content,
        columns={key: column.header for key, column in taken.items()},
        guessed=[key for key, column in taken.items() if column in assigned.guessed],
        unused=[(column.header, _why_unused(column, assigned)) for column in unused],
        questions=assigned.choices.questions,
    )


def _tidy(column: Column, field: str) -> pd.Series:
    """A column's tidy cells. For a place, `#N/A` is kept: it is a failed lookup, and no blank."""
    if field not in ("building", "room") or not where(column.raw, SPREADSHEET_ERROR.search).any():
        return column.cells
    kept = mapped(column.raw, lambda c: c if SPREADSHEET_ERROR.search(c) else tidy_cell(c))
    return pd.Series(kept, column.raw.index)


def _kept_rows(table: pd.DataFrame, keep: Flags) -> pd.DataFrame:
    if keep.all():
        return table
    columns = {at: table[at][keep].cat.remove_unused_categories() for at in table}
    return pd.DataFrame(columns, table.index[keep])


def _holds_data(table: pd.DataFrame, filled: np.ndarray, sheet: Sheet, given_as: Content) -> Flags:
    """The rows of data: all but empty ones, headings of one cell, the header again, and totals.

    One cell is no heading if it is a whole meeting; or, in a room list, like others in its column.
    """
    headers, moved, keep = np.zeros(len(table), int), np.zeros(len(table), int), filled > 1
    for at, name in enumerate(sheet.header):
        headers += (table[at] == name).to_numpy() & bool(name)
        moved += table[at].isin(set(sheet.header) - {name, ""}).to_numpy()
        is_alone = (filled == 1) & (table[at] != "").to_numpy()
        if given_as == Content.ROOMS or (at and given_as == Content.BOOKINGS):
            keep |= are_like_the_rest(table[at], is_alone, filled > 1)
        keep[is_alone] |= np.array(list(map(has_clock_range, table[at][is_alone])), bool)
    keep &= (headers < 2) | (2 * headers < filled) | (moved > 1)
    for at in range(min(3, len(sheet.header))):
        if (is_total := where(table[at], _TOTAL.fullmatch)).any():
            keep &= ~is_total | (filled >= max(np.median(filled[filled > 0]), 4))
    return keep & ~table.index.isin(sheet.footers)


def _why_unused(column: Column, assigned: Assignment) -> str:
    if column.why_unused or not column.profile.cells:
        return column.why_unused or "it is empty"
    found = assigned.names.match(column.header)
    if found and (other := assigned.taken.get((found.field, found.slot))):
        return f'"{other.header}" is `{found.field}`'
    if found and column in assigned.misfits.values():
        return f"it holds {column.profile.kind}, which `{found.field}` cannot take"
    return f"no field needs these {column.profile.kind}"
