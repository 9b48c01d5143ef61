"""How large a file may be. Ten years of a large university are about 300,000 rows."""

from pathlib import Path

from occupancy.errors import BadInput
from occupancy.limits import MAX_FILE_BYTES

MAX_BYTES = MAX_FILE_BYTES
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_WORKBOOK_CELLS = 50_000_000
"""Counted from a sheet's first cell to its last, empty ones included: they all take memory."""


def check_limit(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise BadInput(
            f"{path} has {size:,} {unit}, and the limit is {limit:,}. "
            "Split it into several files, or leave out what is not needed."
        )
