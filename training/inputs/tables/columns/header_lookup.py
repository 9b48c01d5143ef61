"""The field that a header names in one file: by campus.toml, or else by its usual spellings."""

import re
from pathlib import Path

from occupancy.campus.settings.files import ReadingSettings
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from training.inputs.tables.columns.headers import (
    FIELDS,
    SLOT_FIELDS,
    Match,
    header_key,
    match_header,
)
from training.inputs.tables.questions import BLANK

FieldSlot = tuple[str, int]
"""A field and its slot. Slot 0 is a column with no number."""

SET_BY_HAND = -100
_DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_SETTINGS = dict(zip(_DAY_NAMES, DAYS, strict=True))


class HeaderLookup:
    def __init__(self, settings: ReadingSettings, path: Path) -> None:
        self.named = {_place(key): own for key, own in settings.columns_for(path).items()}
        """The header that campus.toml gives for each field. An empty one turns the field off."""
        for place, header in self.named.items():
            if header == BLANK:
                raise BadInput(f"campus.toml, columns.{setting_of(place)}: fill in the blank.")
        self._places = {header_key(own): place for place, own in self.named.items() if own}
        self._ignored = set(map(header_key, settings.files.ignore_columns))

    def match(self, header: str) -> Match | None:
        if place := self._places.get(header_key(header)):
            return Match(place[0], SET_BY_HAND, place[1])
        found = None if self.ignores(header) else match_header(header)
        return None if found and self.is_off((found.field, found.slot)) else found

    def knows(self, header: str) -> bool:
        return self.match(header) is not None

    def ignores(self, header: str) -> bool:
        return header_key(header) in self._ignored

    def is_off(self, place: FieldSlot) -> bool:
        return "" in (self.named.get(place), self.named.get((place[0], 0)))


def setting_of(place: FieldSlot) -> str:
    """The key of a field under [columns], such as `room_2` or `monday`."""
    field, slot = place
    name = next((name for name, day in _DAY_SETTINGS.items() if day == field), field)
    return f"{name}_{slot}" if slot else name


def _place(key: str) -> FieldSlot:
    if key in FIELDS:
        return key, 0
    numbered = re.fullmatch(r"(.*)_([1-9]\d?)", key)
    name, slot = (numbered[1], int(numbered[2])) if numbered else (key, 0)
    if (field := _DAY_SETTINGS.get(name, name)) not in SLOT_FIELDS:
        fields = ", ".join([*FIELDS, *_DAY_SETTINGS])
        raise BadInput(f"campus.toml, columns.{key}: the fields are {fields}.")
    return field, slot
