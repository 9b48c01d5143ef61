"""Which of a sheet's columns becomes which field. No other column is ever kept."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import LEVELS
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from occupancy.names import match_key
from training.tables.categories import mapped, where
from training.tables.columns.headers import FIELDS, Match, header_key, match_header
from training.tables.questions import question, quoted
from training.tables.sheet import Sheet

Place = tuple[str, int]
"""A field and its slot. Slot 0 is a column with no number."""

_SET_BY_HAND = -1
_BLANK = re.compile(r"[-=_.?*\u2013\u2014 ]*|#?n/a|null|nan|none|nat", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?totals?\b:?( for .*)?", re.IGNORECASE)
_SPACES = re.compile(r"[^\S\n]+")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u00ad\ufeff"))


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    headers: dict[Place, str]
    cells: dict[Place, pd.Series]
    """Tidy text by row number, without headings, totals and empty rows."""
    rows: int

    def has(self, *fields: str) -> bool:
        return any(field in fields for field, _ in self.cells)

    def header(self, field: str, slot: int = 0) -> str:
        named = (header for (name, _), header in self.headers.items() if name == field)
        return self.headers.get((field, slot)) or next(named, field)


def recognise(header: str, campus: CampusSettings) -> Match | None:
    for field, own in campus.columns.items():
        if field not in FIELDS:
            raise BadInput(f"campus.toml, columns.{field}: the fields are {', '.join(FIELDS)}.")
        if own and header_key(own) == header_key(header):
            return Match(field, _SET_BY_HAND)
    found = match_header(header)
    return None if found and campus.columns.get(found.field) == "" else found


def read_layout(sheet: Sheet, campus: CampusSettings) -> Layout:
    candidates: dict[Place, list[tuple[int, int]]] = defaultdict(list)
    for at, header in enumerate(sheet.header):
        if found := recognise(header, campus):
            candidates[found.field, found.slot].append((found.rank, at))
    raw = sheet.text(sorted({0, *(at for each in candidates.values() for _, at in each)}))
    cells = pd.DataFrame({at: mapped(raw[at], _tidy) for at in raw.columns}, raw.index)
    cells = _data_rows(cells, sheet)
    filled = {int(at) for at in cells.columns if (cells[at] != "").any()}

    chosen = {}
    for place, ranked in candidates.items():
        ranked = sorted(each for each in ranked if each[1] in filled)
        if ranked:
            chosen[place] = ranked[0][1]
            _settle_rivals(place, ranked, chosen, cells, sheet)
        elif place[0] in ("enrollment", *DAYS):  # a term that nobody has joined yet; a day off
            chosen[place] = min(candidates[place])[1]
    _settle_by_content(chosen, cells)
    return Layout(
        sheet,
        {place: sheet.header[at] for place, at in chosen.items()},
        {place: cells[at] for place, at in chosen.items()},
        len(cells),
    )


def _tidy(cell: str) -> str:
    if not (cell.isascii() and cell.isalnum()):
        cell = unicodedata.normalize("NFKC", cell).translate(_INVISIBLE)
        cell = _SPACES.sub(" ", cell).strip().removeprefix("'")
        cell = re.sub(r'^="(.*)"$|^(\d+)[.,]0$', r"\1\2", cell)
    return "" if _BLANK.fullmatch(cell) else cell


def _data_rows(cells: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    filled = sum((cells[at] != "").to_numpy(int) for at in cells.columns)
    headers = sum(
        (cells[at] == name).to_numpy(int)
        for at, name in enumerate(sheet.header)
        if name and at in cells
    )
    keep = np.logical_and(filled > 1, headers < 2)
    for at in cells.columns[:3]:
        keep &= ~where(cells[at], _TOTAL.fullmatch)
    if keep.all():
        return cells
    return pd.DataFrame(
        {at: cells[at][keep].cat.remove_unused_categories() for at in cells.columns}
    )


def _settle_rivals(
    place: Place,
    ranked: list[tuple[int, int]],
    chosen: dict[Place, int],
    cells: pd.DataFrame,
    sheet: Sheet,
) -> None:
    (field, slot), (best, first) = place, ranked[0]
    rivals = [at for rank, at in ranked if rank // 10 == best // 10]
    names = [sheet.header[at] for at in rivals]
    if field == "room" and names[1:] == names[:1]:  # one header over the building and the room
        chosen.setdefault(("building", slot), first)
        chosen[place] = rivals[1]
    elif field in ("enrollment", "headcount") and any(
        cells[at].tolist() != cells[first].tolist() for at in rivals[1:]
    ):
        if len(set(names)) == 1:
            raise BadInput(f"{sheet} has two columns named {quoted(names[0])}. Rename one.")
        doubt = f"{sheet}: {' or '.join(map(quoted, names))} could be the {field}."
        raise question(doubt, "columns", field, names)


def _settle_by_content(chosen: dict[Place, int], cells: pd.DataFrame) -> None:
    """Headers that mean one thing at one campus and another at the next."""
    if (at := chosen.pop(("division", 0), None)) is not None:
        levels = all(match_key(text) in LEVELS for text in cells[at].cat.categories if text)
        chosen.setdefault(("level" if levels else "acad_group", 0), at)
    if sum(field in DAYS for field, _ in chosen) < 4:
        for place in [place for place in chosen if place[0] in DAYS]:
            del chosen[place]
    if (at := chosen.pop(("capacity", 0), None)) is not None:
        fields = {field for field, _ in chosen}
        room = [cells[at] for (field, _), at in chosen.items() if field in ("building", "room")]
        of_the_room = "enrollment" not in fields or "enrollment_cap" in fields
        if "room_capacity" not in fields and _is_the_rooms(cells[at], room, of_the_room):
            chosen["room_capacity", 0] = at
        else:
            chosen.setdefault(("enrollment_cap", 0), at)


def _is_the_rooms(capacity: pd.Series, room: list[pd.Series], likely: bool) -> bool:
    """A room's seats are the same on all its rows, and differ between rooms."""
    if not room:
        return likely
    rooms = capacity[capacity != ""].groupby(room, observed=True).agg(["size", "nunique"])
    steady = rooms["nunique"][rooms["size"] > 1] == 1
    if likely:
        return bool(len(steady) < 3 or steady.mean() > 0.5)
    return bool(len(steady) and steady.mean() >= 0.9 and capacity.nunique() > 1)
