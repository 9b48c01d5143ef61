"""Reads a sheet's cells into values, and keeps the fault of each row that has one."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from occupancy.arrays import Flags, Ints
from occupancy.campus.rooms import MIN_FT2_A_SEAT
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import PLACEHOLDERS
from occupancy.names import match_key
from occupancy.ventilation.room import M2_PER_FT2, space_type_of
from training.inputs.tables.categories import distinct, exploded, mapped, texts
from training.inputs.tables.cells.numbers import UNKNOWN, point_reader, read_amount, read_people
from training.inputs.tables.cells.places import is_nowhere, read_place
from training.inputs.tables.cells.text import can_be_kept, is_name
from training.inputs.tables.columns.header_lookup import setting_of
from training.inputs.tables.columns.layout import Layout
from training.inputs.tables.fill_down import filled_down
from training.inputs.tables.moments import on_campus_clock
from training.inputs.tables.questions import quoted
from training.inputs.tables.slots import slot_rows
from training.inputs.tables.summary import Source, Summary

Value = TypeVar("Value")

FEW_BROKEN_ROWS = 2
FEW_BROKEN_SHARE = 0.05
_SHOWN = 10
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0|REF|VALUE|NAME|NUM|NULL)[!?]")
_LABELS = (
    *("term", "year", "subject", "section", "class_id", "acad_group", "level", "component"),
    *("status", "part", "campus", "zone", "space_type"),
)
_SHARED_CELLS = {
    "start_time": "times",
    "end_time": "times",
    "start_date": "dates",
    "end_date": "dates",
}


class Rows:
    """`table` starts as text. Each field is replaced by its values as it is read."""

    def __init__(self, layout: Layout, kind: str, campus: CampusSettings, summary: Summary) -> None:
        self.layout, self.campus, self.summary = layout, campus, summary
        cells, notes = filled_down(layout)
        cells = on_campus_clock(cells, layout, campus.timezone)
        self.table = slot_rows(cells).assign(source=len(summary.sources))
        self.fault = np.zeros(len(self.table), np.int32)
        self._faults: list[tuple[str, str]] = [("", "")]
        columns = {setting_of(place): header for place, header in layout.headers.items()}
        self.source = Source(
            str(layout.sheet),
            kind,
            layout.rows,
            columns,
            layout.unused,
            layout.skipped,
            len(self.table),
        )
        summary.sources.append(self.source)
        summary.notes += notes
        for field in _LABELS:
            self.table[field] = mapped(
                self.table[field], lambda cell: cell if can_be_kept(cell) else ""
            )

    @property
    def is_damaged(self) -> Flags:
        damaged: Flags = self.table["row"].isin(self.layout.sheet.damaged).to_numpy()
        return damaged

    def repeat(self, codes: Ints, sizes: Sequence[int]) -> Ints:
        """Repeat each row for each part of its value, as `exploded` does, with its fault."""
        self.table, picks = exploded(self.table.assign(fault=self.fault), codes, sizes)
        self.fault = self.table.pop("fault").to_numpy()
        self.source.parts = len(self.table)
        return picks

    def read(
        self, fields: list[str], read: Callable[..., Value], unknown: Value
    ) -> tuple[list[Value], Ints]:
        """The distinct values of some fields, and which each row has. A ValueError is a fault."""
        cells, codes = distinct(self.table, fields)
        values, faults = [], np.zeros(len(cells), np.int32)
        for index, cell in enumerate(cells):
            try:
                values.append(read(*cell))
            except ValueError as error:
                values.append(unknown)
                faults[index] = len(self._faults)
                shown = " - ".join(filter(None, cell))
                is_private = not all(map(can_be_kept, cell))
                what = "cannot be read" if is_private else f"is {quoted(shown)}"
                self._faults.append((fields[0], f"{what}: {error}"))
        if faults.any():
            self.fault = np.where(self.fault, self.fault, faults[codes])
        return values, codes

    def numbers(self, field: str, read: Callable[[str], Any] = read_people) -> None:
        plain = point_reader(self.table[field].cat.categories)
        values, codes = self.read([field], lambda text: read(plain(text)), UNKNOWN)
        self.table[field] = np.array(values).take(codes)

    def refuse(self, wrong: Flags, field: str, why: str) -> None:
        self.fault = np.where(wrong & (self.fault == 0), len(self._faults), self.fault)
        self._faults.append((field, why))

    def read_rooms(self) -> None:
        """The room that each row names, and what the row says about it."""
        table, apart = self.table, self.layout.has("building")
        rooms = [cell for cell in table["room"].cat.categories if cell and not is_nowhere(cell)]
        by_name = 2 * sum(any(map(str.isdigit, cell)) for cell in rooms) <= len(rooms)
        aliases = {match_key(a) for names in self.campus.room_aliases.values() for a in names}

        def place(building: str, room: str) -> tuple[str, str]:
            is_numbered = any(map(str.isdigit, room))
            if not all(
                can_be_kept(c) or (is_numbered and is_name(c) and "@" not in c)
                for c in (building, room)
            ):
                raise ValueError("it is too long for a room, or may be a person's name")
            if _SPREADSHEET_ERROR.search(building + room):
                raise ValueError("it is a spreadsheet's error")
            is_named = by_name or match_key(room) in aliases
            return read_place(building, room, apart, self.campus, is_named)

        places, codes = self.read(["room", "building"], lambda r, b: place(b, r), ("", ""))
        table["names_a_room"] = np.array([place != ("", "") for place in places])[codes]
        table["names_a_room"] |= self.fault > 0
        table["building"], table["room"] = (texts(n, codes) for n in zip(*places, strict=True))
        self.numbers("room_capacity")
        seats = table["room_capacity"]
        table["room_capacity"] = seats.mask(seats.isin((UNKNOWN, *PLACEHOLDERS)), 0)
        for field in ("area_ft2", "area_m2", "weekly_hours", "avg_enrollment"):
            self.numbers(field, lambda text: max(float(read_amount(text)), 0.0))
        metric = table["area_m2"].clip(lower=0) / M2_PER_FT2
        table["area_ft2"] = table["area_ft2"].where(table["area_ft2"] > 0, metric)
        tiny = table["area_ft2"].between(0, MIN_FT2_A_SEAT * table["room_capacity"], "neither")
        area = "area_ft2" if self.layout.has("area_ft2") else "area_m2"
        self.refuse(tiny.to_numpy(), area, "is too small for the room's seats")
        table["area_ft2"] = table["area_ft2"].mask(tiny, 0)
        if odd := [c for c in table["space_type"].cat.categories if c and not space_type_of(c)]:
            self.summary.note(f"Room types that are not known, so assumed: {', '.join(odd[:12])}.")
        table["space_type"] = mapped(table["space_type"], lambda code: space_type_of(code) or "")

    def broken(self, counted: Flags) -> Flags:
        """Report the rows with a fault, among those that count. Many stop the work."""
        broken: Flags = (counted & (self.fault > 0)) | self.is_damaged
        at = np.flatnonzero(broken)
        if len(at) > max(FEW_BROKEN_ROWS, FEW_BROKEN_SHARE * counted.sum()) or (
            len(at) and 3 * len(at) >= counted.sum()
        ):
            raise BadInput(
                f"{len(at):,} of {max(counted.sum(), len(at)):,} rows cannot be read. "
                "Correct them, or name the right columns under [columns] in campus.toml.\n"
                + "\n".join(map(self._explain, at[:_SHOWN].tolist()))
            )
        self.summary.broken += dict.fromkeys(map(self._explain, at.tolist()))
        self.summary.leave_out("broken", self.table[broken])
        return broken

    def _explain(self, index: int) -> str:
        layout, row, slot = self.layout, *(self.table[n].iloc[index] for n in ("row", "slot"))
        if why := layout.sheet.damaged.get(row):  # its cells have shifted, so none is quoted
            return f"{layout.sheet}, row {row}: {why}."
        field, why = self._faults[self.fault[index]]
        field = next(filter(layout.has, (field, _SHARED_CELLS.get(field, ""), "days")), field)
        return f"{layout.sheet}, row {row}: {quoted(layout.header(field, slot))} {why}."
