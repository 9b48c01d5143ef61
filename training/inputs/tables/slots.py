"""Gives each of a row's meetings a row of its own, with one field in each cell."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import product, zip_longest
from math import prod

import numpy as np
import pandas as pd

from occupancy.campus.weekdays import DAYS
from training.inputs.places.matching import PlaceMatcher
from training.inputs.tables.categories import (
    constant,
    distinct,
    either,
    exploded,
    first_rows,
    group_numbers,
    is_empty,
    mapped,
    stacked,
    text_columns,
    texts,
    where,
)
from training.inputs.tables.cells.dates import DATE, date_ranges, without_no_day
from training.inputs.tables.cells.languages import day_readings
from training.inputs.tables.cells.numbers import OUT_OF
from training.inputs.tables.cells.patterns import Pattern, read_patterns
from training.inputs.tables.cells.places import BARE_NUMBER, listed_rooms
from training.inputs.tables.cells.text import NO
from training.inputs.tables.cells.times import CLOCK, TIME_RANGE, UNSCHEDULED, has_clock_range
from training.inputs.tables.columns.headers import FIELDS, FURTHER_SLOTS, SLOT_FIELDS, ColumnRole

MAX_MEETINGS_A_ROW = 1000

_LIST = re.compile(r" ?[;\n] ?")
_TAGGED_ROOM = re.compile(rf"([^\W\d]{{3,}})(?: {CLOCK.pattern})? ?: ?(.+)", re.IGNORECASE)
"""A room with the day on which it is used, as in `Mon: NH 388`."""
_KIND_FIRST = re.compile(r"(?:^|(?<=\|))([A-Z]{2,4}),(?=[^,|]*,)")
_BAR = re.compile(r" \| ")
_LISTED = [field for field in FIELDS if field in SLOT_FIELDS]
_TIMES = ("times", "start_time", "end_time", "duration")
_Columns = dict[str, pd.Series]


def slot_rows(cells: Mapping[ColumnRole, pd.Series], known: PlaceMatcher) -> pd.DataFrame:
    """A row for each meeting, with every field as text and the `row` and `slot` it came from."""
    slots = sorted({slot for _, slot in cells if slot})
    numbered = [slot for slot in slots if slot < FURTHER_SLOTS]
    again = {field for field, slot in cells if slot in numbered and (field, 0) in cells}
    has_first = 1 in slots and again.isdisjoint(("days", "room", *_TIMES, *DAYS))
    slots = slots if has_first else [0, *slots]  # `Room` and `Room 2`
    tables = [table for slot in slots for table in _slot(cells, slot, slot == slots[0])]
    table = _split_patterns(_split_lists(_with_lists_marked(stacked(tables))))
    table = _split_moments(_split_dates(table))
    rooms = set(table["room"].cat.categories)
    table = _split(table, ["room"], ["room"], lambda cell: _rooms(cell, rooms, known))
    # A row that lists one meeting twice, as for each instructor, has it once.
    if len(table) > len(tables[0]):
        table = table.iloc[first_rows(group_numbers(table, ["row", *_LISTED]))]
    return _split_enrollment(table.reset_index(drop=True))


def whole_rows(cells: Mapping[ColumnRole, pd.Series]) -> pd.DataFrame:
    """As `slot_rows`, but nothing is split: in a room list each row is one room as written."""
    firsts = {(field, 0): cells[field, slot] for field, slot in sorted(cells, reverse=True)}
    return _slot(firsts, 0, is_first=True)[0].reset_index(drop=True)


def _slot(cells: Mapping[ColumnRole, pd.Series], slot: int, is_first: bool) -> list[pd.DataFrame]:
    """The rows of one slot: its own columns, and the unnumbered ones for what it lacks."""
    shared, own = (
        _with_days({field: column for (field, at), column in cells.items() if at == number})
        for number in (0, slot)
    )
    if slot and not own.keys().isdisjoint(_TIMES[:2]):
        shared = {
            field: column for field, column in shared.items() if field not in (*_TIMES, *DAYS)
        }
    if slot and "room" in own and "room" in shared and "building" in shared:
        is_bare = where(own["room"], BARE_NUMBER.fullmatch)
        building = shared["building"]
        codes = np.where(is_bare, building.cat.codes, len(building.cat.categories))
        shared["building"] = pd.Series(texts([*building.cat.categories, ""], codes), building.index)
    columns = shared | own
    rows = next(iter(cells.values())).index
    blank = constant("", len(rows))
    table = pd.DataFrame({field: columns.get(field, blank) for field in FIELDS}, rows, copy=False)
    table = table.assign(row=rows, slot=slot)
    is_used = np.full(len(rows), is_first) | np.any([c != "" for c in own.values()], axis=0)
    filled = {day: (columns[day] != "") & is_used for day in DAYS if day in columns}
    by_day = [
        table.assign(days=constant(day, len(rows)), times=columns[day])[each]
        for day, each in filled.items()
    ]
    is_left = is_used & ~np.any(list(filled.values()), axis=0)
    return [*by_day, table if is_left.all() else table[is_left]]


def _with_days(columns: _Columns) -> _Columns:
    """The columns with those of marks for each day made into one of days. Those of times stay."""
    flags = [day for day in DAYS if day in columns]
    if not flags or any(where(columns[day], TIME_RANGE.search).any() for day in flags):
        return columns
    weeks, codes = distinct(pd.DataFrame(columns), flags)
    spelt = [
        "\n".join(
            ",".join(day for day, mark in zip(flags, line, strict=True) if mark.upper() not in NO)
            for line in zip_longest(*map(_LIST.split, week), fillvalue="")
        ).rstrip()
        for week in weeks
    ]
    days = pd.Series(texts(spelt, codes), columns[flags[0]].index)
    others = {field: column for field, column in columns.items() if field not in flags}
    return others | {"days": days}


def _split(
    table: pd.DataFrame,
    sources: Sequence[str],
    targets: Sequence[str],
    split: Callable[..., Sequence[Sequence[str]]],
) -> pd.DataFrame:
    """A row for each part that `split` makes of the source cells, with its text in the targets."""
    combinations, codes = distinct(table, sources)
    parts = [split(*cells) for cells in combinations]
    table, picks = exploded(table, codes, list(map(len, parts)))
    columns = text_columns((part for each in parts for part in each), picks)
    return table.assign(**dict(zip(targets, columns, strict=False)))


def _with_lists_marked(table: pd.DataFrame) -> pd.DataFrame:
    """The table with lines in place of the bars or spaces that part a row's times and rooms."""
    days = table["days"]
    if where(days, lambda cell: "|" in cell).any() and not where(days, CLOCK.search).any():
        table = table.assign(**{f: mapped(table[f], lambda c: _BAR.sub("\n", c)) for f in _LISTED})

    def are_ranges(cell: str) -> bool:
        return len(TIME_RANGE.findall(cell)) > 1 and not TIME_RANGE.sub("", cell).strip(" ")

    def marked(times: str, room: str, *others: str) -> list[Sequence[str]]:
        ranges, rooms = [each[0] for each in TIME_RANGE.finditer(times)], room.split(" ")
        are_paired = len(rooms) == len(ranges) and all(map(BARE_NUMBER.fullmatch, rooms))
        if not (are_ranges(times) and are_paired):
            return [(times, room, *others)]
        words = (c.split(" ") if c.count(" ") + 1 == len(rooms) else [c] for c in others)
        return [tuple(map("\n".join, (ranges, rooms, *words)))]

    if not where(table["times"], are_ranges).any():
        return table
    fields = ["times", "room", "building", "days"]
    return _split(table, fields, fields, marked)


def _split_lists(table: pd.DataFrame) -> pd.DataFrame:
    listed = [field for field in _LISTED if where(table[field], _LIST.search).any()]
    if not listed:
        return table

    def meetings(*cells: str) -> list[Sequence[str]]:
        lists = [_LIST.split(cell.rstrip("; \n")) for cell in cells]
        several = [at for at, items in enumerate(lists) if len(items) > 1]
        if len(several) == 1 and _is_one_value(listed[several[0]], cells[several[0]]):
            lists[several[0]] = [",".join(filter(None, lists[several[0]]))]
        return _paired(lists) or [cells]

    return _split(table, listed, listed, meetings)


def _is_one_value(field: str, cell: str) -> bool:
    """Whether a row's only list is one meeting's days or weeks, as `Tue;Thu` is."""
    return field == "weeks" or (field == "days" and bool(day_readings(cell)))


def _paired(lists: list[list[str]]) -> list[Sequence[str]]:
    """The meetings that a row's lists make, or none if they would be too many.

    Lists of one length pair up by position, and a lone value serves them all. Of lists of different
    lengths, each item of one goes with each of the other.
    """
    if len({len(items) for items in lists} - {1}) > 1:
        lists = [[item for item in items if item] or [""] for items in lists]
    lengths = sorted({len(items) for items in lists})
    if prod(lengths) > MAX_MEETINGS_A_ROW:
        return []
    meetings: list[Sequence[str]] = []
    for positions in product(*map(range, lengths)):
        picked = [items[positions[lengths.index(len(items))]] for items in lists]
        if any(item for item, items in zip(picked, lists, strict=True) if len(items) > 1):
            meetings.append(picked)
    return meetings or [[items[0] for items in lists]]


def _split_patterns(table: pd.DataFrame) -> pd.DataFrame:
    """Move what shares a cell, as in `TuTh 3:30PM - 4:45PM`, into the fields' own columns."""
    parts = [f"pattern_{field}" for field in Pattern._fields]
    for source, read in (("days", _day_patterns), ("times", _time_patterns)):
        if is_empty(table[source]):
            continue
        table[source] = _without_kinds(table[source])
        table = _split(table, [source], parts, read)
        table[source] = constant("", len(table))
        for field, part in zip(Pattern._fields, parts, strict=True):
            if not is_empty(found := table.pop(part)):
                own = table[field]
                table[field] = either(own, found) if field == "room" else either(found, own)
    return table


def _without_kinds(column: pd.Series) -> "pd.Categorical[str]":
    """The column without a code that opens every meeting, as `LE` does in `LE,TuTh,11:00-12:20`."""
    cells = [cell for cell in column.cat.categories if TIME_RANGE.search(cell)]
    found = [_KIND_FIRST.match(cell) for cell in cells]
    kinds = [day_readings(each[1]) for each in found if each]
    if not all(found) or all(kinds):
        return pd.Categorical(column)
    return mapped(column, lambda cell: _KIND_FIRST.sub("", cell))


def _day_patterns(cell: str) -> list[Pattern]:
    is_numbers = not re.search(r"[^\d ,/-]", cell)
    return [Pattern(days=cell)] if is_numbers else read_patterns(cell)


def _time_patterns(cell: str) -> list[Pattern]:
    patterns = read_patterns(cell)
    if not patterns[0].start_time and not UNSCHEDULED.fullmatch(cell):
        return [Pattern(start_time=cell)]
    return patterns


def _split_dates(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each range in `dates`. It outranks the section's first and last date."""
    if is_empty(table["dates"]):
        return table
    table = _split(table, ["dates"], ["first", "last"], date_ranges)
    return table.assign(
        start_date=either(table["first"], table["start_date"]),
        end_date=either(table["last"], table["end_date"]),
        dates=constant("", len(table)),
    ).drop(columns=["first", "last"])


def _split_moments(table: pd.DataFrame) -> pd.DataFrame:
    """Move a date that shares a cell with a time into its own column."""
    for field in ("start_time", "end_time"):
        table[field] = mapped(table[field], without_no_day)
        if where(table[field], DATE.search).any():
            day = field.replace("time", "date")
            dates = mapped(table[field], lambda cell: "".join(DATE.findall(cell)[:1]))
            table[day] = either(table[day], dates)
            table[field] = mapped(table[field], _time_of_moment)
    return table


def _time_of_moment(cell: str) -> str:
    found = DATE.search(cell)
    return (cell[found.end() :] or cell[: found.start()]).strip(" T,@") if found else cell


def _rooms(cell: str, others: set[str], known: PlaceMatcher) -> list[tuple[str]]:
    """The rooms that a cell lists. A known one is never split; one in brackets is no remark."""
    if known.directory.room(cell):
        return [(cell,)]
    if cell.endswith((")", "]")) and (found := known.match(cell)).room_ids[1:]:
        return [(room_id,) for room_id in found.room_ids]
    if (tagged := _TAGGED_ROOM.fullmatch(cell)) and day_readings(tagged[1]):
        cell = tagged[2] if re.match(r"[^\W\d]{2}", tagged[2]) else cell  # `MON:101` is in MON
    cells = [pattern.room for pattern in read_patterns(cell)] if has_clock_range(cell) else [cell]
    rooms = [room for each in cells for room in listed_rooms(each, others)]
    if cells == [cell] and rooms[1:] and known.rooms:
        apart = {room_id for room in rooms for room_id in known.match(room).all_ids}
        if not apart.issuperset(known.match(cell).all_ids):  # as in `SCI 101 + overflow in 201`
            return [(cell,)]
    return [(room,) for room in rooms]


def _split_enrollment(table: pd.DataFrame) -> pd.DataFrame:
    """Split cells like `18/25` into an enrolment and its cap."""
    people = table["enrollment"]
    if not where(people, OUT_OF.fullmatch).any():
        return table
    caps = mapped(people, lambda cell: found[2] if (found := OUT_OF.fullmatch(cell)) else "")
    return table.assign(
        enrollment=mapped(people, lambda cell: OUT_OF.sub(r"\1", cell)),
        enrollment_cap=either(table["enrollment_cap"], caps),
    )
