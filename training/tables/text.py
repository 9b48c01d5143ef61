"""CSV and TSV files."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from charset_normalizer import from_bytes

from occupancy.errors import BadInput
from training.tables.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from training.tables.sheet import HEAD_ROWS, Recogniser, Sheet, find_header

_SEPARATORS = ",\t;|"
_LABEL = "\x01"
"""Heads every column that pandas is given. No number, and no cell of a real file, reads so."""
_HEAD_CHARACTERS = 130_000  # under the csv module's limit on one cell


class TextSheet(Sheet):
    def __init__(self, path: Path, known: Recogniser) -> None:
        text = _decoded(path)
        check_limit(path, text.count("\n") or text.count("\r"), MAX_ROWS, "rows")
        lines = io.StringIO(text[:_HEAD_CHARACTERS], newline="").readlines()
        heads = {mark: list(islice(_split(lines, mark), HEAD_ROWS)) for mark in _SEPARATORS}
        self._separator = max(heads, key=lambda mark: _regularity(heads[mark], known))
        head = heads[self._separator]
        if not any(cell.strip() for row in head for cell in row):
            raise BadInput(f"{path} is empty. Export it again, with a header and rows.")
        super().__init__(path, "", head, known)
        check_limit(path, len(self.header), MAX_COLUMNS, "columns")

        reader = _split(lines, self._separator)
        list(islice(reader, self.first_row - 1))
        body = text[sum(map(len, lines[: reader.line_num])) :]
        # One spare column catches rows with too many cells, which pandas would cut silently.
        self._bytes = f"{self._separator.join(_LABEL * (len(self.header) + 1))}\n{body}".encode()
        if self._ends_mid_row(body, head[self.first_row - 1 : -1]):
            raise BadInput(f"{path} stops in the middle of a row. Export or copy it again.")

    def text(self, positions: Sequence[int]) -> pd.DataFrame:
        # With the labels as a row, no column is all numbers, so the room 010 does not become 10.
        cells = self._read(positions, header=None, dtype="category", na_filter=False)
        columns = {at: cells[at].cat.remove_categories(_LABEL) for at in cells.columns}
        return pd.DataFrame(columns, copy=False)

    def values(self) -> pd.DataFrame:
        return self._read(range(len(self.header)), header=0, low_memory=False)

    def _read(self, positions: Sequence[int], **options: Any) -> pd.DataFrame:
        spare = len(self.header)
        try:
            cells: pd.DataFrame = pd.read_csv(
                io.BytesIO(self._bytes),
                sep=self._separator,
                names=range(spare + 1),
                usecols=[*positions, spare],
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
        cells = cells.iloc[int(options["header"] is None) :]
        cells.index = pd.RangeIndex(len(cells)) + self.first_row
        extra, cells = cells[spare], cells.drop(columns=spare)
        for row in cells.index[extra.notna() & (extra != "")]:
            self.damaged[row] = (
                "it has more cells than the header. "
                f"Put quotation marks around text that holds {self._separator!r}"
            )
        return cells

    def _ends_mid_row(self, body: str, first_rows: list[list[str]]) -> bool:
        """Whether the last line is unfinished, in a file that otherwise writes every cell."""
        last = body[-_HEAD_CHARACTERS:].replace("\r", "\n").rpartition("\n")[2]
        cells = len(next(_split([last], self._separator), []))
        whole = {len(row) for row in first_rows if len(row) > 1} == {len(self.header)}
        return whole and 1 < cells < len(self.header) and last.count('"') % 2 == 0


def _decoded(path: Path) -> str:
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(path.read_bytes(), cp_isolation=encodings, threshold=10).best()
    if match is None or "\0" in (text := str(match)):
        raise BadInput(f"{path} is neither text nor a workbook. Save it as CSV (UTF-8) or XLSX.")
    return text


def _split(lines: list[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _regularity(head: list[list[str]], known: Recogniser) -> tuple[int, int, int]:
    """How well a separator fits: headers it reveals, rows of one width, and that width."""
    widths = Counter(len(row) for row in head if len(row) > 1 and "".join(row).strip())
    if not widths:
        return 0, 0, 0
    width, rows = widths.most_common(1)[0]
    return sum(map(known, head[find_header(head, known)])), rows, width
