"""Excel and OpenDocument workbooks."""

import datetime as dt
import re
import zipfile
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from occupancy.errors import BadInput
from training.inputs.tables.categories import as_unsorted_texts
from training.inputs.tables.limits import MAX_BYTES, MAX_COLUMNS, MAX_WORKBOOK_CELLS, check_limit
from training.inputs.tables.sheet import HEAD_ROWS, Recogniser, Sheet

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_FILLED_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d+"[^>/]*>')
_FILLED_ROW = re.compile(rb'(?s:.*) r="[A-Z]{1,3}(\d{1,9})"[^>/]*>')


class WorkbookSheet(Sheet):
    def __init__(
        self, path: Path, name: str, rows: list[list[Any]], known: Recogniser, is_hidden: bool
    ) -> None:
        super().__init__(path, name, [list(map(_as_text, row)) for row in rows[:HEAD_ROWS]], known)
        self.is_hidden = is_hidden
        self._rows = rows[self.first_row - 1 :]

    def text(self, positions: Sequence[int]) -> pd.DataFrame:
        columns = {
            at: as_unsorted_texts([_as_text(row[at]) for row in self._rows]) for at in positions
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self._rows)) + self.first_row)

    def values(self) -> pd.DataFrame:
        return self.all_text().astype(str)


def workbook_sheets(path: Path, known: Recogniser, with_hidden: bool) -> list[Sheet]:
    """The sheets that hold anything."""
    try:
        _check_unpacked_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        hidden = {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}
        names = (name for name in book.sheet_names if with_hidden or name not in hidden)
        grids = {name: _grid(path, book, name) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise BadInput(
            f"{path} cannot be opened as a workbook ({error}). "
            "Save it again as XLSX or CSV, without a password."
        ) from None
    sheets: list[Sheet] = [
        WorkbookSheet(path, name, rows, known, name in hidden)
        for name, rows in grids.items()
        if any(str(cell).strip() for row in rows[:HEAD_ROWS] for cell in row)
    ]
    if not sheets:
        raise BadInput(f"{path} is empty. Export it again, with a header and rows.")
    return sheets


def _check_unpacked_size(path: Path) -> None:
    """Refuse a workbook that is too large once unpacked: a few kilobytes can fill the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        check_limit(path, sum(part.file_size for part in parts), MAX_BYTES, "bytes once unpacked")
        for part in parts:
            if "worksheets/" in part.filename:
                with archive.open(part) as xml:
                    cells = _cells_spanned(xml)
                check_limit(path, cells, MAX_WORKBOOK_CELLS, "cells up to its last filled one")


def _cells_spanned(xml: IO[bytes]) -> int:
    rows, columns = 0, set()
    while chunk := xml.read(1 << 22):
        columns.update(_FILLED_COLUMN.findall(chunk))
        if last := _FILLED_ROW.match(chunk):
            rows = max(rows, int(last[1]))
    numbers = (sum((c - 64) * 26**at for at, c in enumerate(name[::-1])) for name in columns)
    return rows * max(numbers, default=0)


def _grid(path: Path, book: CalamineWorkbook, name: str) -> list[list[Any]]:
    """The cells from A1 on. A cell merged down several rows belongs to each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods")
    check_limit(path, sheet.width, MAX_COLUMNS, "columns")
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


@lru_cache(maxsize=1 << 14, typed=True)
def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, dt.timedelta):
        return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    return str(cell)
