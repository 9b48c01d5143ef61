"""Puts moments with an offset from UTC, and spreadsheets' day numbers, on the campus's clock."""

import datetime as dt
import re

import pandas as pd

from occupancy.errors import BadInput
from occupancy.meeting import MINUTES_A_DAY
from training.inputs.tables.categories import mapped
from training.inputs.tables.cells.dates import SPREADSHEET_DAY_ZERO, without_no_day
from training.inputs.tables.columns.header_lookup import FieldSlot
from training.inputs.tables.columns.layout import Layout
from training.inputs.tables.questions import quoted

_DAY_NUMBER = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_IN_UTC = re.compile(r"(?<![A-Z])(UTC|GMT|Utc|(?<![a-z])(utc|gmt))(?![a-z]| ?[-+] ?\d)")
_WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[-+]\d\d:?\d\d)")


def on_campus_clock(
    cells: dict[FieldSlot, pd.Series], layout: Layout, zone: dt.tzinfo | None
) -> dict[FieldSlot, pd.Series]:
    """Without a zone, each moment keeps the clock that it shows. A date alone never moves."""

    def local(cell: str) -> str:
        if _DAY_NUMBER.fullmatch(cell):
            minutes = dt.timedelta(minutes=round(float(cell.replace(",", ".")) * MINUTES_A_DAY))
            return (
                f"{dt.datetime.combine(SPREADSHEET_DAY_ZERO, dt.time()) + minutes:%Y-%m-%d %H:%M}"
            )
        if not _WITH_OFFSET.fullmatch(cell) or without_no_day(cell) != cell:
            return cell
        try:
            moment = dt.datetime.fromisoformat(cell)
            return f"{moment.astimezone(zone) if zone else moment:%Y-%m-%d %H:%M}"
        except (ValueError, OverflowError):
            return cell  # reading it as a time reports it

    timed = {header for (field, _), header in layout.headers.items() if field.endswith("_time")}
    cells = cells | {
        place: _marked_as_utc(column, layout.headers[place], layout, zone)
        for place, column in cells.items()
        if _IN_UTC.search(layout.headers[place])
    }
    return cells | {
        place: pd.Series(mapped(column, local), column.index)
        for place, column in cells.items()
        if layout.headers[place] in timed
    }


def _marked_as_utc(
    column: pd.Series, header: str, layout: Layout, zone: dt.tzinfo | None
) -> pd.Series:
    """A column whose header says UTC, with that offset on each of its moments."""
    marked = mapped(column, lambda cell: f"{cell}Z" if _WITH_OFFSET.fullmatch(f"{cell}Z") else cell)
    if zone is None or not all(map(_WITH_OFFSET.fullmatch, filter(None, marked.categories))):
        raise BadInput(
            f"{layout.sheet}: {quoted(header)} is in UTC. That needs `timezone` in campus.toml, "
            "and cells like 2025-09-12 22:00. Otherwise export the times on the campus's clock."
        )
    return pd.Series(marked, column.index)
