"""Gives each of a row's meetings a row of its own, with one field in each cell."""

import re
from itertools import zip_longest

import numpy as np
import pandas as pd

from occupancy.campus.weekdays import DAYS
from training.tables.categories import constant, distinct, mapped, stacked, texts, where
from training.tables.cells.dates import DATE
from training.tables.cells.times import TIME_RANGE
from training.tables.columns.headers import FIELDS, SLOT_FIELDS
from training.tables.columns.layout import Layout

_LIST = re.compile(r" ?[;\n][;\s]*")
_LISTED = [field for field in FIELDS if field in SLOT_FIELDS]
_PARTS = ("days", "start_time", "end_time", "start_date", "end_date", "room")
_NO = ("", "N", "NO", "0", "FALSE")
_NOT_DAYS = re.compile(r"\b(lecture|lab|laboratory|seminar|discussion|from|at)\b", re.IGNORECASE)


def slot_rows(layout: Layout) -> pd.DataFrame:
    """Every field as text, with the `row` and `slot` that it came from."""
    slots = sorted({slot for _, slot in layout.cells if slot})
    if not slots or any(
        (field, 0) in layout.cells and (field, 1) not in layout.cells
        for field, slot in layout.cells
        if slot == 2
    ):
        slots = [0, *slots]  # `Room` and `Room 2`
    tables = [_slot(layout, slot, is_first=slot == slots[0]) for slot in slots]
    return _split_patterns(_split_lists(stacked(tables)))


def _slot(layout: Layout, slot: int, is_first: bool) -> pd.DataFrame:
    rows = next(iter(layout.cells.values())).index
    columns = {field: cells for (field, at), cells in layout.cells.items() if at == 0}
    own = {field: cells for (field, at), cells in layout.cells.items() if at == slot}
    columns |= own
    blank = constant("", len(rows))
    table = pd.DataFrame({field: columns.get(field, blank) for field in FIELDS}, rows, copy=False)
    if flags := [day for day in DAYS if day in columns]:
        weeks, codes = distinct(pd.DataFrame(columns), flags)
        letters = [
            " ".join(day for day, flag in zip(flags, week, strict=True) if flag.upper() not in _NO)
            for week in weeks
        ]
        table["days"] = texts(letters, codes)
    table = table.assign(row=rows, slot=slot)
    if is_first:
        return table
    return table[np.any([cells != "" for cells in own.values()], axis=0)]


def _split_lists(table: pd.DataFrame) -> pd.DataFrame:
    """Lists pair up by position, and a lone value serves them all.

    Lists of different lengths cannot be paired, so each time is put in each room.
    """
    if not any(where(table[field], _LIST.search).any() for field in _LISTED):
        return table
    combinations, codes = distinct(table, _LISTED)
    split = [_paired([_LIST.split(cell.strip("; ")) for cell in each]) for each in combinations]
    sizes = np.array(list(map(len, split)))
    rows = np.repeat(np.arange(len(table)), sizes[codes])
    within = np.arange(len(rows)) - np.searchsorted(rows, rows)
    picks = (sizes.cumsum() - sizes)[codes[rows]] + within
    columns = zip(*(meeting for each in split for meeting in each), strict=True)
    changed = {field: texts(cells, picks) for field, cells in zip(_LISTED, columns, strict=True)}
    return table.iloc[rows].reset_index(drop=True).assign(**changed)


def _paired(lists: list[list[str]]) -> list[tuple[str, ...]]:
    def abreast(some: list[list[str]]) -> list[tuple[str, ...]]:
        longest = max(map(len, some))
        full = (cells * longest if len(cells) == 1 else cells for cells in some)
        return list(zip_longest(*full, fillvalue=""))

    where_from = _LISTED.index("building")
    when, rooms = abreast(lists[:where_from]), abreast(lists[where_from:])
    if len(when) == len(rooms):
        return [(*time, *room) for time, room in zip(when, rooms, strict=True)]
    return [(*time, *room) for time in when for room in rooms]


def _split_patterns(table: pd.DataFrame) -> pd.DataFrame:
    """Move what shares a cell, as in `TuTh 3:30PM - 4:45PM`, into the fields' own columns."""
    for source in ("start_time", "end_time"):  # a date and a time in one cell
        if where(table[source], DATE.search).any():
            day = source.replace("time", "date")
            _fill(table, day, mapped(table[source], lambda cell: "".join(DATE.findall(cell))))
            table[source] = mapped(table[source], lambda cell: DATE.sub("", cell).strip(" T,"))
    for source in ("days", "times", "dates"):
        cells, codes = table[source].cat.categories.tolist(), table[source].cat.codes.to_numpy()
        if any(cells):
            parts = zip(*(_parts(cell, source) for cell in cells), strict=True)
            table[source] = constant("", len(table))
            for field, found in zip(_PARTS, parts, strict=True):
                if any(found):
                    _fill(table, field, texts(found, codes))
    return table


def _fill(table: pd.DataFrame, field: str, other: "pd.Categorical[str]") -> None:
    own = table[field].cat.categories.tolist()
    codes = np.where(table[field] == "", other.codes.astype(int) + len(own), table[field].cat.codes)
    table[field] = texts([*own, *other.categories], codes)


def _parts(cell: str, source: str) -> tuple[str, ...]:
    dates = DATE.findall(cell)
    if source == "dates":
        return "", "", "", (dates or [cell])[0], (dates or [cell])[-1], ""
    first, last = (dates[0], dates[-1]) if dates else ("", "")
    rest = DATE.sub("", cell)
    if not (times := TIME_RANGE.search(rest)):
        is_time = source == "times" and not rest[:1].isalpha()
        return (*(("", rest) if is_time else (rest, "")), "", first, last, "")
    days = _NOT_DAYS.sub("", rest[: times.start()]).strip(" |,-:")
    after = rest[times.end() :].strip(" |,-()")
    days, room = (days, after) if days else (after, "")
    return days, times[1], times[2], first, last, room
