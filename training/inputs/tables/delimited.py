"""CSV and TSV files: from bytes to text, and from text to cells."""

import csv
import io
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from clevercsv import Detector

from occupancy.errors import BadInput
from training.inputs.tables.categories import as_unsorted_texts, where
from training.inputs.tables.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from training.inputs.tables.sheet import (
    HEAD_ROWS,
    Recogniser,
    Sheet,
    are_like_the_rest,
    filled_cells,
)

_SEPARATORS = [",", "\t", ";", "|"]
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_CHARACTERS = 130_000  # under the csv module's limit on one cell
_DIALECT_CHARACTERS = 20_000
_MIN_TRIMMED_ROWS = 3


class TextSheet(Sheet):
    def __init__(self, path: Path, known: Recogniser) -> None:
        text = _decoded(path)
        if re.match(r"\s*<(!doctype|html|table|\?xml)", text, re.IGNORECASE):
            raise BadInput(f"{path} is a web page or XML. Open it in Excel, and save it as XLSX.")
        check_limit(path, text.count("\n") or text.count("\r"), MAX_ROWS, "rows")
        dialect = Detector().detect(text[:_DIALECT_CHARACTERS] or ",", delimiters=_SEPARATORS)
        self._separator: str = (dialect and dialect.delimiter) or ","

        lines = io.StringIO(text[:_HEAD_CHARACTERS], newline="").readlines()
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True)
        rows = [(cells, reader.line_num) for cells in islice(reader, HEAD_ROWS)]
        if not any(cell.strip() for cells, _ in rows for cell in cells):
            raise BadInput(f"{path} is empty. Export it again, with a header and rows.")
        super().__init__(path, "", [cells for cells, _ in rows], known)
        check_limit(path, len(self.header), MAX_COLUMNS, "columns")

        _, header_ends = rows[self.first_row - 2]
        body = text[sum(map(len, lines[:header_ends])) :]
        # The header has one spare column, for rows with too many cells.
        self._bytes = f"{self._separator * len(self.header)}\n{body}".encode()

    def text(self, positions: Sequence[int]) -> pd.DataFrame:
        return self._text[list(positions)]

    def values(self) -> pd.DataFrame:
        return self._read(low_memory=False)

    @cached_property
    def _text(self) -> pd.DataFrame:
        cells = self._read(dtype=object, na_filter=False)
        columns = {at: as_unsorted_texts(cells[at]) for at in cells.columns}
        table = pd.DataFrame(columns, cells.index, copy=False)
        if b'"' in self._bytes:
            self._refuse_swallowed_rows(table)
        self._find_short_rows(table)
        return table

    def _read(self, **options: Any) -> pd.DataFrame:
        spare = len(self.header)
        try:
            cells: pd.DataFrame = pd.read_csv(
                io.BytesIO(self._bytes),
                sep=self._separator,
                header=0,
                names=range(spare + 1),
                usecols=range(spare + 1),
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            )
        except pd.errors.ParserError as error:
            raise BadInput(
                f"{self} cannot be split into rows ({str(error).strip()}). "
                "Look for a quotation mark that is never closed, or export the file again."
            ) from None
        cells.index = pd.RangeIndex(len(cells)) + self.first_row
        extra, cells = cells[spare], cells.drop(columns=spare)
        for row in cells.index[extra.notna() & (extra != "")]:
            self.damaged[row] = (
                "it has more cells than the header. "
                f"Put quotation marks around text that holds {self._separator!r}"
            )
        return cells

    def _find_short_rows(self, table: pd.DataFrame) -> None:
        """Mark short rows as damaged, unless the file plainly trims empty cells from rows' ends."""
        width = max((at + 1 for at, name in enumerate(self.header) if name), default=1)
        ends_empty = (table[width - 1] == "").to_numpy()
        if not ends_empty.any() or (not self.damaged and self._has_every_separator(table)):
            return
        lines = io.StringIO(self._bytes.decode(), newline="")
        try:
            rows = csv.reader(lines, delimiter=self._separator, skipinitialspace=True)
            signed = (len(row) if row and row[-1].strip() else -len(row) for row in rows)
            lengths = np.fromiter(islice(signed, 1, None), int, len(table))
        except (csv.Error, ValueError):
            raise BadInput(f"{self} cannot be split into rows. Export it again.") from None
        ends_filled, lengths = lengths > 0, abs(lengths)
        has_data = filled_cells(table) > 1
        is_short, is_whole = has_data & (lengths < width), has_data & (lengths >= width)
        is_usual = np.bincount(lengths[is_short & ends_filled]).max(initial=0) >= _MIN_TRIMMED_ROWS
        is_most = 2 * (is_short & ends_filled).sum() > has_data.sum()
        if is_most or (is_usual and not ends_empty[is_whole].any()):
            return
        is_a_footer = is_short & (2 * lengths < width)
        is_a_footer &= ~are_like_the_rest(table[0], is_a_footer, is_whole)
        self.footers = table.index[is_a_footer].tolist()
        why = "it has fewer cells than the header. It may be cut short, or run over two lines"
        self.damaged |= dict.fromkeys(table.index[is_short & ~is_a_footer], why)

    def _has_every_separator(self, table: pd.DataFrame) -> bool:
        """Whether the count of separators shows that no row is short, which is quick to tell."""
        found = self._bytes.count(self._separator.encode())
        for at in table if b'"' in self._bytes else ():
            cells = table[at].cat.categories.tolist()
            if self._separator in "".join(cells):
                within = np.array([cell.count(self._separator) for cell in cells])
                found -= within[table[at].cat.codes].sum()
        return found == (len(table) + 1) * (len(self.header) - 1) + 1

    def _refuse_swallowed_rows(self, table: pd.DataFrame) -> None:
        """Refuse a file in which two stray quotation marks make one cell of the rows between."""
        width = len(self.header)
        between_cells = re.compile(re.escape(self._separator) + r"(?!\s)")  # prose has a space

        def holds_rows(cell: str) -> bool:
            if not _has_lines(cell):
                return False
            whole_lines = sum(line.count(self._separator) == width - 1 for line in cell.split("\n"))
            is_wide = len(between_cells.findall(cell)) >= width - 1
            return (is_wide or whole_lines > 2) and any(map(str.isalpha, cell))

        for at, name in enumerate(self.header):
            has_lines = _has_lines("".join(table[at].cat.categories.tolist()))
            if has_lines and len(rows := table.index[where(table[at], holds_rows)]):
                raise BadInput(
                    f'{self}, row {rows[0]}: a quotation mark in "{name}" opens a cell that runs '
                    "over the rows below it. Remove the mark, or export the file again."
                )


def _has_lines(text: str) -> bool:
    return "\n" in text or "\r" in text


def _decoded(path: Path) -> str:
    # A sample of one byte leaves no text to judge, so the first encoding that fits is taken.
    match = from_bytes(
        path.read_bytes(),
        steps=1,
        chunk_size=1,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise BadInput(f"{path} is neither text nor a workbook. Save it as CSV (UTF-8) or XLSX.")
    return text
