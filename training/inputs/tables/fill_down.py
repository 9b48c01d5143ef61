"""Fills the cells that a report leaves blank because they repeat the row above."""

import re

import numpy as np
import pandas as pd

from occupancy.arrays import Flags
from occupancy.campus.weekdays import DAYS
from training.inputs.tables.categories import where
from training.inputs.tables.columns.choosing import Content
from training.inputs.tables.columns.headers import SLOT_FIELDS, ColumnRole
from training.inputs.tables.columns.layout import Layout

_IDENTITY = ("term", "class_id", "subject", "course_number", "section")
_OF_THE_SECTION = (*_IDENTITY, "year", "acad_group", "level", "campus", "part")
_PLACE = (("building", 0), ("room", 0))
_SIZES = ("enrollment", "enrollment_cap")
_PEOPLE = ("enrollment", "expected", "headcount")
_DITTO = re.compile(r'["\u201c\u201d\u3003]{1,2}|ditto|same|(same )?as above|idem', re.IGNORECASE)
_MIN_GROUPED_ROWS = 6


def filled_down(layout: Layout) -> tuple[dict[ColumnRole, pd.Series], list[str]]:
    """The layout's cells with such blanks filled, and a sentence for each kind that was."""
    cells, notes = dict(layout.cells), []
    if (further := _further_meetings(layout)).any():
        for role in cells:
            if role[0] in (*_OF_THE_SECTION, *_SIZES):
                cells[role] = _from_above(cells[role], further)
        notes.append(f"Rows without a course belong to the section above ({further.sum():,}).")
    if (further := _further_bookings(layout)).any():
        has_no_room = np.all(
            [c == "" for (field, _), c in cells.items() if field == "room"], axis=0
        )
        for role, column in cells.items():
            takes = further if role[0] in SLOT_FIELDS else further & has_no_room
            cells[role] = _from_above(column, takes & (column == "").to_numpy())
        notes.append(f"Rows without a name continue the booking above ({further.sum():,}).")
    if (below := _below_a_place(cells, layout)).any():
        cells |= {role: _from_above(cells[role], below) for role in _PLACE if role in cells}
        notes.append(f"Rows without a place are in the one above ({below.sum():,}).")
    for role, column in cells.items():
        if (is_ditto := where(column, _DITTO.fullmatch)).any():
            cells[role] = _from_above(column, is_ditto)
        elif role in _grouping_roles(layout) and _heads_groups(column, layout):
            cells[role] = _from_above(column, (column == "").to_numpy())
            notes.append(f'Each value of "{layout.headers[role]}" holds for the rows below it.')
    return cells, notes


def _further_meetings(layout: Layout) -> Flags:
    """The rows that continue the section above: they have no course, title or size."""
    own = [c != "" for (field, _), c in layout.cells.items() if field in (*_IDENTITY, *_SIZES)]
    if not (layout.has("class_id", "course_number") and layout.has("enrollment")):
        return np.zeros(len(layout.titles), bool)
    is_section = np.any([*own, layout.titles != ""], axis=0)
    further: Flags = ~is_section & np.logical_or.accumulate(is_section)
    return further


def _further_bookings(layout: Layout) -> Flags:
    """The rows that continue the booking above: they have no name or size.

    One with a room of its own may be another booking, so it takes only its times and building.
    """
    own = [c != "" for (field, _), c in layout.cells.items() if field in (*_IDENTITY, *_PEOPLE)]
    is_named = np.any([*own, layout.titles != ""], axis=0) & (layout.content == Content.BOOKINGS)
    further: Flags = ~is_named & np.logical_or.accumulate(is_named)
    return further if 2 * further.sum() <= len(further) else np.zeros_like(further)


def _below_a_place(cells: dict[ColumnRole, pd.Series], layout: Layout) -> Flags:
    """The bookings with no place, where each place is named once, as in a report by room."""
    if layout.content != Content.BOOKINGS or ("room", 0) not in cells:
        return np.zeros(len(layout.titles), bool)
    places = pd.DataFrame({role[0]: cells[role] for role in _PLACE if role in cells})
    is_named = (places != "").any(axis=1).to_numpy()
    below: Flags = ~is_named & is_named[0] & (not places[is_named].duplicated().any())
    return below


def _grouping_roles(layout: Layout) -> list[ColumnRole]:
    """The columns that a report may be grouped by. Beside days, sparse dates are no headings."""
    dates = () if layout.has("days", *DAYS) else ("dates", "start_date")
    return [(field, 0) for field in ("building", "room", "days", *dates)]


def _heads_groups(column: pd.Series, layout: Layout) -> bool:
    """Whether a column has each value once, on the first of its rows, as in a grouped report."""
    filled = column[column != ""]
    if len(column) < _MIN_GROUPED_ROWS or column.iloc[0] == "" or 2 * len(filled) > len(column):
        return False
    times = layout.cells.get(("start_time", 0), layout.cells.get(("times", 0)))
    are_timed = times is not None and where(times, lambda cell: cell[:1].isdigit()).mean() > 0.9
    return are_timed and len(filled) > 1 and filled.is_unique


def _from_above(column: pd.Series, blank: Flags) -> pd.Series:
    above = np.maximum.accumulate(np.where(blank, 0, np.arange(len(column))))
    return column.iloc[above].set_axis(column.index)
