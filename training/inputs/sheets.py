"""Reads every sheet of a command's files, and asks all their questions in one round."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from training.inputs.bookings import read_bookings
from training.inputs.registrar.sections import read_sections
from training.inputs.room_list import read_room_list
from training.inputs.tables.cells.text import tidy_cell
from training.inputs.tables.columns.header_lookup import HeaderLookup
from training.inputs.tables.columns.headers import header_key
from training.inputs.tables.columns.layout import Layout, read_layout
from training.inputs.tables.columns.profile import Kind, kinds_of
from training.inputs.tables.columns.steps import Content
from training.inputs.tables.opening import open_sheets
from training.inputs.tables.questions import Unanswered, quoted
from training.inputs.tables.rows import Rows
from training.inputs.tables.sheet import Sheet
from training.inputs.tables.summary import Summary

UNPLACED, CANCELLED = "unplaced", "cancelled"

_EXPORT_PAST_BOOKINGS = (
    "Export a span that includes some past bookings, so that a calendar with nothing ahead "
    "can be told from an export that failed."
)
_TIMES = {Kind.TIME, Kind.TIME_RANGE, Kind.MOMENT, Kind.PATTERN}
_VALUES = {*_TIMES, Kind.DATE, Kind.NUMBER}


class GivenFile(NamedTuple):
    path: Path
    given_as: Content
    name: str = ""
    """Of its source, should it hold bookings."""


@dataclass
class Sheets:
    """The rows of every sheet, by what they hold."""

    summary: Summary = field(default_factory=Summary)
    tables: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    paths: list[Path] = field(default_factory=list)
    """Of each of the summary's sources."""
    booking_names: dict[int, str] = field(default_factory=dict)
    """For those of them that hold bookings."""
    damaged_terms: set[str] = field(default_factory=set)
    reading_files: list[Path] = field(default_factory=list)

    def add(self, layout: Layout, file: GivenFile, campus: CampusSettings) -> None:
        content = layout.content
        if content == Content.READINGS:
            self.reading_files += [file.path] * (file.path not in self.reading_files)
            return
        self.summary.questions += layout.questions
        if not layout.rows:  # its columns are yet to be named
            return
        rows = Rows(layout, content, campus, self.summary)
        self.paths.append(file.path)
        if content == Content.ROOMS:
            self.tables[content].append(read_room_list(rows))
        elif content == Content.BOOKINGS:
            self.booking_names[len(self.paths) - 1] = file.name
            self.tables[content].append(read_bookings(rows))
        else:
            sections = read_sections(rows, counted=content == Content.COUNTED)
            self.tables[content].append(sections.placed)
            if content == Content.SECTIONS:
                self.tables[UNPLACED].append(sections.unplaced)
                self.tables[CANCELLED].append(sections.cancelled)
                self.damaged_terms |= sections.damaged_terms

    def paths_of(self, rows: pd.DataFrame) -> set[Path]:
        return {self.paths[at] for at in rows["source"].unique().tolist()}


def read_sheets(files: Sequence[GivenFile], campus: CampusSettings) -> Sheets:
    sheets = Sheets()
    questions = sheets.summary.questions
    for file in files:
        for layout in _layouts(file, campus, sheets.summary):
            asked_before = len(questions)
            try:
                sheets.add(layout, file, campus)
            except BadInput:
                if len(questions) == asked_before:  # otherwise the answers may cure it
                    raise
    if questions:
        raise Unanswered(questions, several_files=len(files) > 1)
    return sheets


def _layouts(file: GivenFile, campus: CampusSettings, summary: Summary) -> Iterator[Layout]:
    """Beside sheets that plainly hold something, a sheet of notes is passed over."""
    names = HeaderLookup(campus, file.path)
    sheets = open_sheets(file.path, names.knows)
    _note_absent_headers(sheets, names, summary)
    layouts = [read_layout(sheet, campus, file.given_as) for sheet in sheets]
    plain = [layout for layout in layouts if layout.is_plain and layout.rows]
    used = plain or [max(layouts, key=lambda layout: (layout.rows, len(layout.sheet.header)))]
    for layout in layouts:
        is_used = any(layout is each for each in used)
        _refuse_missing_header(layout.sheet, _VALUES if is_used and layout.questions else _TIMES)
        if not is_used:
            summary.note(f"{layout.sheet} is passed over: it holds no {file.given_as}.")
        elif layout.rows or layout.questions:
            yield layout
        else:
            cure = (
                _EXPORT_PAST_BOOKINGS if file.given_as == Content.BOOKINGS else "Export it again."
            )
            raise BadInput(f"{layout.sheet} has a header but no rows of several cells. {cure}")


def _refuse_missing_header(sheet: Sheet, telling: set[Kind]) -> None:
    cells = [kinds_of(cell) for cell in map(tidy_cell, sheet.header)]
    if sum(bool(kinds & _VALUES) for kinds in cells) > 1 and any(k & telling for k in cells):
        raise BadInput(
            f"{sheet}: no header row was found; row {sheet.first_row - 1} holds data. "
            "Add a first row that names the columns, such as days, start_time, room and enrollment."
        )


def _note_absent_headers(sheets: list[Sheet], names: HeaderLookup, summary: Summary) -> None:
    """A setting for all files may be meant for another, so it stops nothing."""
    headers = {header_key(header) for sheet in sheets for header in sheet.header}
    for header in names.named.values():
        if header and header_key(header) not in headers:
            summary.note(f"[columns] names {quoted(header)}, which {sheets[0].path} has not got.")
