"""Reads every sheet of a command's files, and asks all their questions in one round."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.errors import BadInput
from occupancy.names import slug
from training.inputs.bookings import read_bookings
from training.inputs.places.matching import PlaceMatcher
from training.inputs.registrar.sections import read_sections
from training.inputs.report import Report
from training.inputs.room_list import read_room_list
from training.inputs.tables.categories import distinct, stacked
from training.inputs.tables.cells.text import tidy_cell
from training.inputs.tables.columns.choosing import Content
from training.inputs.tables.columns.headers import HeaderLookup, header_key
from training.inputs.tables.columns.layout import Layout, read_layout
from training.inputs.tables.columns.profile import Kind, kinds_of
from training.inputs.tables.memory import Memory
from training.inputs.tables.opening import open_sheets
from training.inputs.tables.questions import Question, Unanswered, quoted
from training.inputs.tables.rows import Rows
from training.inputs.tables.sheet import Sheet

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
    """The name of its source, should it hold bookings."""


class SheetTables:
    """The rows of every sheet, by what they hold. Each has the position of its `source` sheet."""

    def __init__(self, stored: Timetable, memory: Memory, report: Report) -> None:
        self._stored, self._memory, self._report = stored, memory, report
        self._known = PlaceMatcher(stored)
        self.tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
        self.sources: list[GivenFile] = []
        """The file of each sheet, in the order of the report's `files`."""
        self.reading_files: list[Path] = []

    def read(self, files: Sequence[GivenFile]) -> None:
        """Read every sheet, or raise `Unanswered` with the questions of them all.

        Room lists come first, since they say which places are rooms. A sheet with questions is read
        again last, as another with its header may settle them.
        """
        waiting = []
        for file in sorted(files, key=lambda file: file.given_as != Content.ROOMS):
            waiting += [
                (file, each.sheet) for each in self._layouts(file) if not self._add(each, file)
            ]
        questions: dict[tuple[str, ...], Question] = {}
        for file, sheet in waiting:
            if not self._add(layout := self._layout(sheet, file), file):
                for each in layout.choices.questions:
                    questions.setdefault((layout.choices.layout, each.table, each.key), each)
        if questions:
            raise Unanswered(list(questions.values()), several_files=len(files) > 1)

    def paths_of(self, positions: Iterable[int]) -> set[Path]:
        return {self.sources[at].path for at in positions}

    def _layout(self, sheet: Sheet, file: GivenFile) -> Layout:
        choices = self._memory.choices_for(sheet, file.given_as)
        return read_layout(
            sheet, self._stored.campus, file.given_as, choices, self._known.directory
        )

    def _add(self, layout: Layout, file: GivenFile) -> bool:
        """Keep a sheet's rows and return True; or return False if it has questions."""
        if layout.content == Content.READINGS:
            self.reading_files = list(dict.fromkeys([*self.reading_files, file.path]))
            return True
        tables = {}
        try:
            if layout.cells and layout.report.rows:
                tables = _tables(Rows(layout, self._stored.campus, self._known))
        except BadInput:
            is_misaligned = 3 * len(layout.sheet.damaged) >= layout.report.rows
            if is_misaligned or not layout.choices.questions:  # else the answers may cure it
                raise
        if layout.choices.questions:
            return False
        for kind, table in tables.items():
            self.tables[kind].append(table.assign(source=len(self.sources)))
        self.sources.append(file)
        self._report.files.append(layout.report)
        self._memory.keep(layout.choices)
        if layout.content == Content.ROOMS:
            places, _ = distinct(stacked(self.tables[Content.ROOMS]), ["building", "room"])
            listed = {slug(b, room): Room(slug(b, room), b, room, 0) for b, room in places}
            self._known = PlaceMatcher(replace(self._stored, rooms=listed | self._stored.rooms))
        return True

    def _layouts(self, file: GivenFile) -> Iterator[Layout]:
        """The layouts of a file's sheets. One of notes is passed over if others hold something."""
        names, notes = HeaderLookup(self._stored.campus, file.path), self._report.notes
        with_hidden = file.given_as != Content.ROOMS
        sheets = open_sheets(file.path, lambda cell: bool(names.match(cell)), with_hidden)
        headers = {header_key(header) for sheet in sheets for header in sheet.header}
        for header in names.named.values():  # it may be meant for another file, so it stops nothing
            if header and header_key(header) not in headers and not header.startswith("column "):
                notes.append(f"[columns] names {quoted(header)}, which {file.path} has not got.")
        layouts = [self._layout(sheet, file) for sheet in sheets]
        used = [layout for layout in layouts if layout.is_plain and layout.report.rows]
        used = used or [max(layouts, key=_likelihood)]
        for layout in layouts:
            is_used, asks = any(layout is each for each in used), layout.choices.questions
            if is_used or not layout.sheet.is_hidden:
                _refuse_missing_header(layout.sheet, _VALUES if is_used and asks else _TIMES)
            if not is_used:
                notes.append(f"{layout.sheet} is passed over: it holds no {file.given_as}.")
            elif layout.report.rows or asks:
                yield layout
            else:
                are_bookings = file.given_as == Content.BOOKINGS
                cure = _EXPORT_PAST_BOOKINGS if are_bookings else "Export it again."
                raise BadInput(f"{layout.sheet} has a header but no rows of several cells. {cure}")


def _likelihood(layout: Layout) -> tuple[bool, int, int]:
    """Ranks sheets of which none plainly holds what is wanted."""
    return not layout.sheet.is_hidden, layout.report.rows, len(layout.sheet.header)


def _tables(rows: Rows) -> dict[str, pd.DataFrame]:
    content = rows.layout.content
    if content == Content.ROOMS:
        return {content: read_room_list(rows)}
    if content == Content.BOOKINGS:
        return {content: read_bookings(rows)}
    if content == Content.COUNTED:
        return {content: read_sections(rows, counted=True).placed}
    return dict(zip((content, UNPLACED, CANCELLED), read_sections(rows), strict=True))


def _refuse_missing_header(sheet: Sheet, telling: set[Kind]) -> None:
    cells = [kinds_of(cell) for cell in map(tidy_cell, sheet.header)]
    if sum(bool(kinds & _VALUES) for kinds in cells) > 1 and any(k & telling for k in cells):
        raise BadInput(
            f"{sheet}: no header row was found; row {sheet.first_row - 1} holds data. "
            "Add a first row that names the columns, such as days, start_time, room and enrollment."
        )
