"""Opens any table, whatever it was saved as."""

from pathlib import Path

import pandas as pd

from occupancy.errors import BadInput
from training.inputs.tables.delimited import TextSheet
from training.inputs.tables.limits import MAX_BYTES, check_limit
from training.inputs.tables.sheet import Recogniser, Sheet
from training.inputs.tables.workbook import SIGNATURES, workbook_sheets

_BLANKS = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
_DECIMAL_COMMA = r"-?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,})|\d{4,},\d+)"


def open_sheets(
    path: Path, known: Recogniser = lambda _: False, with_hidden: bool = False
) -> list[Sheet]:
    """The tables in a file. Its first bytes say what it is, since names often mislead."""
    try:
        check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
        if not path.is_file():
            raise BadInput(f"{path} is not a file. Name the CSV files or workbooks themselves.")
        with path.open("rb") as file:
            is_workbook = file.read(4) in SIGNATURES
        return (
            workbook_sheets(path, known, with_hidden) if is_workbook else [TextSheet(path, known)]
        )
    except OSError as error:
        raise BadInput(
            f"{path} cannot be read: {error.strerror}. Check its name and permissions."
        ) from None


def read_table(path: Path) -> pd.DataFrame:
    """A CSV or TSV file, or a workbook's largest sheet, indexed by row number.

    Columns of numbers are numeric and blank cells are NaN. Empty rows, and columns without a
    header, are left out.
    """
    sheet, cells = max(((s, s.values()) for s in open_sheets(path)), key=lambda both: both[1].size)
    for row, fault in sheet.damaged.items():
        raise BadInput(f"{sheet}, row {row}: {fault}.")
    columns = {}
    for at, name in enumerate(sheet.header):
        if name in columns:
            raise BadInput(f'{sheet} has two columns named "{name}". Rename one.')
        if name:
            columns[name] = _typed(cells[at])
    return pd.DataFrame(columns).dropna(how="all")


def _typed(column: "pd.Series[str]") -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    text = pd.Series(distinct, dtype="str").str.strip()
    text = text.mask(text.isin(_BLANKS))
    has_commas = text.str.fullmatch(_DECIMAL_COMMA).any()
    numbers = pd.to_numeric(text.str.replace(",", ".") if has_commas else text, errors="coerce")
    return (numbers if numbers.count() == text.count() else text).take(codes).set_axis(column.index)
