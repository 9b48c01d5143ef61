"""Reads a sheet's cells into values, and keeps the fault of each row that has one."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from occupancy.arrays import Flags, Ints
from occupancy.campus.rooms import MIN_FT2_A_SEAT
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import PLACEHOLDERS
from occupancy.names import match_key
from occupancy.ventilation.room import LABORATORY, M2_PER_FT2, space_type_of
from training.inputs.places.matching import PlaceMatcher
from training.inputs.places.words import has_digit, shown_place
from training.inputs.report import RowOutcome
from training.inputs.tables.categories import (
    distinct,
    either,
    exploded,
    first_rows,
    mapped,
    text_columns,
    texts,
    where,
)
from training.inputs.tables.cells.numbers import UNKNOWN, point_reader, read_amount, read_people
from training.inputs.tables.cells.places import (
    BARE_NUMBER,
    SPREADSHEET_ERROR,
    decided_half,
    is_elsewhere,
    is_laboratory,
    is_nowhere,
    on_campus,
    read_place,
)
from training.inputs.tables.cells.text import can_be_kept, if_keepable, is_name
from training.inputs.tables.cells.timestamps import campus_clock, says_utc
from training.inputs.tables.columns.choosing import Content
from training.inputs.tables.columns.headers import ColumnRole, match_header
from training.inputs.tables.columns.layout import Layout
from training.inputs.tables.fill_down import filled_down
from training.inputs.tables.questions import quoted
from training.inputs.tables.slots import slot_rows, whole_rows

Value = TypeVar("Value")

_FEW_BROKEN_ROWS, _FEW_BROKEN_SHARE = 2, 0.05
_SHOWN, _MAX_VALUES = 10, 60
_CODE_OF_A_BUILDING = re.compile(r"[b-df-hj-np-tv-xz]{2,}", re.IGNORECASE)
"""A word with no vowel, which is therefore no room's name."""
_MAY_BE_A_ROOM = re.compile(r"\d|gym|aud|theat|chapel|library|pool|studio|ballroom", re.IGNORECASE)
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


def refuse_if_many(broken: int, rows: int, explanations: Iterable[str]) -> None:
    """Stop the work if a third of a sheet's rows are broken, or more than a few."""
    are_many = broken > max(_FEW_BROKEN_ROWS, _FEW_BROKEN_SHARE * rows)
    if are_many or 0 < rows <= 3 * broken or broken > rows:
        raise BadInput(
            f"{broken:,} of {max(rows, broken):,} rows cannot be read. Correct them, or name the "
            "right columns under [columns] in campus.toml.\n"
            + "\n".join(islice(explanations, _SHOWN))
        )


def _is_a_header(cell: str) -> bool:
    return not has_digit(cell) and bool(match_header(cell))


class Rows:
    """A sheet's rows while they are read. `table` starts as text, and becomes values by field."""

    def __init__(self, layout: Layout, campus: CampusSettings, known: PlaceMatcher) -> None:
        self.layout, self.campus, self.known = layout, campus, known
        self.choices, self.report = layout.choices, layout.report
        cells, notes = filled_down(layout)
        self.report.notes += notes
        if layout.content == Content.ROOMS:
            self.table = whole_rows(cells)
        else:
            self.table = slot_rows(self._on_campus_clock(cells), known)
        self.fault = np.zeros(len(self.table), np.int32)
        self._faults: list[tuple[str, str]] = [("", "")]
        for field in _LABELS:
            self.table[field] = mapped(self.table[field], if_keepable)

    def _on_campus_clock(self, cells: dict[ColumnRole, pd.Series]) -> dict[ColumnRole, pd.Series]:
        """The cells with timestamps of other zones on the campus's clock. A date alone stays."""
        headers, zone = self.layout.headers, self.campus.timezone
        timed = {header for (field, _), header in headers.items() if field.endswith("_time")}
        for role, column in cells.items():
            in_utc, stamps = says_utc(headers[role]), column.cat.categories.tolist()
            if not (in_utc or headers[role] in timed):
                continue
            shown = campus_clock(stamps, zone, in_utc, self.choices)
            if in_utc and not (zone and shown.keys() >= set(stamps) - {""}):
                raise BadInput(
                    f"{self.layout.sheet}: {quoted(headers[role])} is in UTC. That needs "
                    "`timezone` in campus.toml, and cells like 2025-09-12 22:00. Otherwise export "
                    "the times on the campus's clock."
                )
            cells[role] = pd.Series(
                texts([shown.get(s, s) for s in stamps], column.cat.codes.to_numpy()), column.index
            )
        return cells

    def note(self, text: str) -> None:
        if text not in self.report.notes:
            self.report.notes.append(text)

    def count_values(
        self, title: str, column: pd.Series, shown: Callable[[str], str] = str
    ) -> None:
        """Report a column's distinct values, the commonest first."""
        counts = Counter[str]()
        for value, rows in column.value_counts().items():
            if value and rows:
                counts[shown(str(value))] += rows
        if counts:
            self.report.values[title] = dict(counts.most_common(_MAX_VALUES))

    @property
    def is_damaged(self) -> Flags:
        damaged: Flags = self.table["row"].isin(self.layout.sheet.damaged).to_numpy()
        return damaged

    def repeat(self, codes: Ints, sizes: Sequence[int]) -> Ints:
        """Repeat each row for each part of its value, as `exploded` does, with its fault."""
        self.table, picks = exploded(self.table.assign(fault=self.fault), codes, sizes)
        self.fault = self.table.pop("fault").to_numpy()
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
                written = [each for each in cell if isinstance(each, str) and each]
                shown, is_private = " - ".join(written), not all(map(can_be_kept, written))
                what = "cannot be read" if is_private else f"is {quoted(shown)}"
                self._faults.append((fields[0], f"{what}: {error}"))
        if faults.any():
            self.fault = np.where(self.fault, self.fault, faults[codes])
        return values, codes

    def values(self, fields: list[str], read: Callable[..., Any], unknown: Any) -> np.ndarray:
        """As `read`, but gives the value of each row."""
        values, codes = self.read(fields, read, unknown)
        return np.array(values).take(codes, axis=0)

    def numbers(
        self, field: str, read: Callable[[str], Any] = read_people, are_airflows: bool = False
    ) -> None:
        plain = point_reader(self.table[field].cat.categories, are_airflows)
        self.table[field] = self.values([field], lambda text: read(plain(text)), UNKNOWN)

    def refuse(self, wrong: Flags, field: str, why: str) -> None:
        self.fault = np.where(wrong & (self.fault == 0), len(self._faults), self.fault)
        self._faults.append((field, why))

    def read_rooms(self) -> None:
        """Read the room that each row names, and what the row says about it.

        `place` keeps its cells as written. A row `names_a_room` unless they are blank or say that
        it is elsewhere; its `room` may still be empty, beside a building or a fault.
        """
        table = self.table
        self.numbers("room_capacity")
        seats = table["room_capacity"]
        table["room_capacity"] = seats.mask(seats.isin((UNKNOWN, *PLACEHOLDERS)), 0)
        table["is_listed"] = (table["room_capacity"] > 0) & (self.layout.content == Content.ROOMS)
        cells, codes = distinct(table, ["building", "room"])
        by_name = texts([LABORATORY if is_laboratory(room) else "" for _, room in cells], codes)
        table["place"] = texts([" ".join(filter(None, each)) for each in cells], codes)
        earlier_faults, self.fault = self.fault, np.zeros_like(self.fault)
        places, codes = self.read(["room", "building", "is_listed"], self._place, ("", ""))
        buildings = {match_key(building) for building, room in places if room}
        are_spaced = 2 * sum(" " in room for _, room in cells) > len(cells)
        places = [self._or_building(place, buildings, are_spaced) for place in places]
        if self.layout.content != Content.ROOMS:
            places = self._with_decided_halves(places, table["place"].iloc[first_rows(codes)])
        table["names_a_room"] = np.array(list(map(any, places)))[codes] | (self.fault > 0)
        table["building"], table["room"] = text_columns(places, codes)
        self.fault = np.where(self.fault, self.fault, earlier_faults)
        left_out = table["place"][(table["room"] == "") & where(table["place"], can_be_kept)]
        self.count_values("places left out", left_out, shown_place)
        self._read_room_facts()
        if self.layout.content == Content.ROOMS:
            table["space_type"] = either(table["space_type"], by_name)

    def _read_room_facts(self) -> None:
        table = self.table
        for field in ("area_ft2", "area_m2", "weekly_hours", "avg_enrollment"):
            self.numbers(field, lambda text: max(float(read_amount(text)), 0.0))
        metric = table["area_m2"].clip(lower=0) / M2_PER_FT2
        table["area_ft2"] = table["area_ft2"].where(table["area_ft2"] > 0, metric)
        tiny = table["area_ft2"].between(0, MIN_FT2_A_SEAT * table["room_capacity"], "neither")
        area = "area_ft2" if self.layout.has("area_ft2") else "area_m2"
        self.refuse(tiny.to_numpy(), area, "is too small for the room's seats")
        table["area_ft2"] = table["area_ft2"].mask(tiny, 0)
        if odd := [c for c in table["space_type"].cat.categories if c and not space_type_of(c)]:
            self.note(f"Room types that are not known, so assumed: {', '.join(odd[:12])}.")
        table["space_type"] = mapped(table["space_type"], lambda code: space_type_of(code) or "")

    def _place(self, room: str, building: str, is_listed: bool) -> tuple[str, str]:
        """A row's building and room; both empty if it is elsewhere, as no known room ever is."""
        whole, apart = f"{building} {room}".strip(), self.layout.has("building")
        if SPREADSHEET_ERROR.search(whole) and not self.known.is_not_ours(whole):
            raise ValueError("it is a spreadsheet's error")
        is_numbered = has_digit(room)
        if not all(
            can_be_kept(c) or (is_numbered and is_name(c) and "@" not in c)
            for c in (building, room)
        ):
            if self.layout.content == Content.BOOKINGS and self.known.rooms:
                return "", ""  # the matcher may still find a room in it
            raise ValueError("it is too long for a room, or may be a person's name")
        found = self.known.room(whole) if whole and self.layout.content != Content.ROOMS else None
        if not found and is_nowhere(building) and is_numbered:  # a hybrid class in `SCI 101`
            found = None if BARE_NUMBER.fullmatch(room) else self.known.directory.room(room)
        if not (found or is_listed):
            building, room = on_campus(building), on_campus(room)
        split = read_place(building, room, apart)
        if any(map(self.known.is_not_ours, (building, room, whole, split[0]))):
            return "", ""
        if found and not (split[1] and self.known.directory.room(" ".join(split))):
            return found.building, found.room
        if not (found or is_listed) and is_elsewhere(building, room, split):
            return "", ""
        return self.campus.building(split[0]), split[1]

    def _or_building(
        self, place: tuple[str, str], buildings: set[str], are_spaced: bool
    ) -> tuple[str, str]:
        """The place with a lone word as its building, if it is a known one or looks like a code."""
        building, room = place
        if building or self.layout.content == Content.ROOMS or self.known.directory.room(room):
            return place
        name = self.campus.building(room)
        is_known = match_key(name) in buildings or self.known.directory.building(name)
        is_a_building = is_known or (are_spaced and _CODE_OF_A_BUILDING.fullmatch(room))
        return (name, "") if room and is_a_building and not _MAY_BE_A_ROOM.search(room) else place

    def _with_decided_halves(
        self, places: list[tuple[str, str]], written: Iterable[str]
    ) -> list[tuple[str, str]]:
        """Read `TBA` as a blank where it stands beside a known building or room number.

        Such a class is not known to be elsewhere: it may be in any room that the other half fits.
        """
        halves = {
            at: half
            for at, text in enumerate(written)
            if not any(places[at]) and match_key(half := decided_half(text))
            if not (self.known.is_not_ours(text) or self.known.is_not_ours(half))
        }
        rooms = (*places, *((r.building, r.room) for r in self.known.rooms)) if halves else ()
        known = {
            match_key(" ".join(part)): part
            for building, room in rooms
            if room
            for part in ((building, room), ("", room), (building, ""))
        }
        found = {at: known.get(match_key(self.campus.building(h))) for at, h in halves.items()}
        return [found.get(at) or place for at, place in enumerate(places)]

    def broken(self, counted: Flags) -> Flags:
        """Report and return the broken rows, among those that count. Many stop the work."""
        broken: Flags = (counted & (self.fault > 0)) | self.is_damaged
        at = np.flatnonzero(broken).tolist()
        refuse_if_many(len(at), int(counted.sum()), map(self._explain, at))
        self._refuse_another_header()
        self.report.broken += dict.fromkeys(map(self._explain, at))
        return broken

    def _refuse_another_header(self) -> None:
        """The rows below one would be read by the wrong columns."""
        faulty = self.table["row"][self.fault > 0].unique()
        cells = (each[faulty].cat.remove_unused_categories() for each in self.layout.cells.values())
        headers = sum(where(each, _is_a_header) for each in cells)
        for row in faulty[headers > max(len(self.layout.cells) / 2, 2)][:1]:
            raise BadInput(
                f"{self.layout.sheet}, row {row}: a second table begins, with other columns. "
                "Give it a sheet or a file of its own."
            )

    def account(self, outcomes: Mapping[RowOutcome, Flags]) -> None:
        """Report what became of each row. Its meeting takes the first outcome that holds for it."""
        chosen = np.select(list(outcomes.values()), list(outcomes), RowOutcome.PLACED)
        self.report.account(self.table["row"], chosen)

    def _explain(self, index: int) -> str:
        layout, row, slot = self.layout, *(self.table[n].iloc[index] for n in ("row", "slot"))
        if why := layout.sheet.damaged.get(row):  # its cells have shifted, so none is quoted
            return f"{layout.sheet}, row {row}: {why}."
        field, why = self._faults[self.fault[index]]
        field = next(filter(layout.has, (field, _SHARED_CELLS.get(field, ""), "days")), field)
        return f"{layout.sheet}, row {row}: {quoted(layout.header(field, slot))} {why}."
