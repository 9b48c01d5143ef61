"""People's answers to Roomcast, each of which stands for a line of campus.toml."""

import copy
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue, ValidationError

from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.names import match_key

NOT_ROOMS = "files", "not_rooms"
_LISTS_OF_PLACES = (NOT_ROOMS, ("room_aliases",))
_LISTS = (*_LISTS_OF_PLACES, ("not_laboratories",), ("files", "ignore_columns"))
"""The settings to which each decision adds an item."""


@dataclass(frozen=True)
class Decision:
    setting: tuple[str, ...]
    """Its tables and its key."""
    value: JsonValue
    what: str
    """As a sentence."""
    author: str = ""
    made: int = 0

    @property
    def adds_an_item(self) -> bool:
        return any(self.setting[: len(each)] == each for each in _LISTS)

    @property
    def place(self) -> str:
        """The place that it is about, if it says what one is."""
        is_of_a_place = any(self.setting[: len(each)] == each for each in _LISTS_OF_PLACES)
        return match_key(str(self.value)) if is_of_a_place else ""

    @property
    def id(self) -> str:
        """Two answers to one question share it, so that the later replaces the earlier."""
        question = self.place or (self.setting, self.value if self.adds_an_item else "")
        return hashlib.sha256(repr(question).encode()).hexdigest()[:12]

    @property
    def as_toml(self) -> str:
        """The line that would say the same, at the top of campus.toml."""
        keys = (
            key if key.isidentifier() else json.dumps(key, ensure_ascii=False)
            for key in self.setting
        )
        value = json.dumps([self.value] if self.adds_an_item else self.value, ensure_ascii=False)
        if isinstance(self.value, dict):
            value = value.replace(": ", " = ")
        return f"{'.'.join(keys)} = {value}"

    def is_overruled_by(self, written: CampusSettings) -> bool:
        """Whether campus.toml speaks of the same thing."""
        if self.place:
            aliases = (name for names in written.room_aliases.values() for name in names)
            places = *aliases, *written.files.not_rooms, *written.combined_rooms
            return self.place in map(match_key, places)
        if self.setting[0] == "columns" and self.setting[-1] in written.columns:
            return True
        table: Any = _plain(written)
        for key in () if self.adds_an_item else self.setting:
            if isinstance(table, dict) and (table := table.get(key)) is None:
                return False
        return not self.adds_an_item


def with_decisions(written: CampusSettings, decisions: Iterable[Decision]) -> CampusSettings:
    """campus.toml and the decisions together. Where campus.toml speaks, it wins."""
    standing = [each for each in decisions if not each.is_overruled_by(written)]
    settings = _plain(written)
    for each in standing:
        table, (*tables, key) = settings, each.setting
        for name in tables:
            table = table.setdefault(name, {})
        items = (
            [item for item in table.get(key, ()) if item != each.value]
            if each.adds_an_item
            else None
        )
        table[key] = copy.deepcopy(each.value) if items is None else [*items, each.value]
    try:
        return CampusSettings.model_validate(settings) if standing else written
    except ValidationError as error:
        first = error.errors()[0]
        setting, message = ".".join(map(str, first["loc"][:3])), first["msg"]
        raise BadInput(f"{setting}: {message.removeprefix('Value error, ')}.") from None


def _plain(campus: CampusSettings) -> dict[str, Any]:
    return campus.model_dump(mode="json", exclude_unset=True)
