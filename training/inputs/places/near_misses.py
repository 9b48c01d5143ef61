"""The rooms that a place may mean, when it names none exactly."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

from occupancy.campus.rooms import Room
from occupancy.names import LOOK_ALIKES, is_like, match_key
from training.inputs.places.words import Word, has_digit, joined, key_of, words_of

MIN_NAME_LIKENESS = 0.8
_NUMBER = re.compile(r"\d+")
_ROOM_NUMBER = re.compile(r"(?!\d+(ST|ND|RD|TH)$).*\d\d.*")
_OPEN_AREA = re.compile(
    r"LOBBY|ATRIUM|FOYER|LOUNGE|LAWN|QUAD|PATIO|PLAZA|COURTYARD|TERRACE|ENTRANCE|CAFE|FIELD|PARKING"
)
_BUILDING_WORDS = {"HALL", "BUILDING", "BLDG", "CENTER", "CTR", "CENTRE", "THE", "OF"}
_LARGE_ROOM_WORDS = {"AUDITORIUM", "AUD", "THEATER", "THEATRE", "LECTURE", "AULA"}
_MAX_WORDS = 12


class NearMisses:
    def __init__(
        self, rooms: Iterable[Room], buildings: Mapping[str, str], names: Mapping[str, list[Room]]
    ) -> None:
        """`buildings` has each building's key under every name, and `names` each key's rooms."""
        self._buildings = {key_of(name): building for name, building in buildings.items()}
        self._with_word: dict[str, list[str]] = defaultdict(list)
        for name, building in buildings.items():
            for word in words_of(name):
                if len(word.text) > 2 and word.text not in _BUILDING_WORDS:
                    self._with_word[word.text].append(building)
        self._run_together = {name.replace("-", ""): each for name, each in names.items()}
        self._unnumbered = {name: each for name, each in names.items() if not has_digit(name)}
        self._by_building: dict[str, list[tuple[str, Room]]] = defaultdict(list)
        self._long_names: list[tuple[set[str], Room]] = []
        for room in rooms:
            if len(own := {word.text for word in words_of(f"{room.building} {room.room}")}) > 2:
                self._long_names.append((own, room))
            self._by_building[key_of(room.building)].append((key_of(room.room), room))
        self._like_word = lru_cache(maxsize=1 << 14)(self._buildings_like)

    def of(self, words: Sequence[str], named: Sequence[str], is_whole: bool) -> list[Room]:
        """The rooms that one part of a place may mean.

        `named` has the buildings that the rest of the place names, and `is_whole` says that no
        other part names or numbers a room.
        """
        text = joined(words)
        names = [word for word in words if not has_digit(word) and word not in _BUILDING_WORDS]
        own = self.buildings_in(words)
        numbers = [word for word in words if has_digit(word)]
        numbers += ["".join(numbers)] if numbers[1:] else []
        is_bare_number = is_whole and not (names or own or named)
        buildings = self._by_building if is_bare_number else dict.fromkeys([*own, *named])
        found = [
            room
            for building in buildings
            for number, room in self._by_building[building]
            if any(_is_like_number(each, number) for each in numbers)
            or (len(number) > 3 and not has_digit(number) and number in text)
        ]
        found += self._run_together.get(text.replace("-", ""), [])
        within = [name for name in self._unnumbered if len(name) > 3 and name in text]
        for name in within or get_close_matches(text, self._unnumbered, 3, MIN_NAME_LIKENESS):
            found += self._unnumbered[name]
        if found or any(map(_ROOM_NUMBER.fullmatch, numbers)) or not is_whole:
            return found
        return [room for building in own for room in self._by_description(building, words)]

    def within(self, words: Sequence[Word]) -> list[Room]:
        """The rooms with long names all of whose words are among these, as in `E (Block 1)`."""
        texts = {word.text for word in words}
        return [room for own, room in self._long_names if own <= texts]

    def buildings_in(self, words: Sequence[str]) -> list[str]:
        """The building that the words name; or else all that they hold or resemble."""
        names = [word for word in words[:_MAX_WORDS] if not word[0].isdigit()]
        runs = [
            joined(names[first:last])
            for first in range(len(names))
            for last in range(first + 1, len(names) + 1)
        ]
        if whole := self._buildings.get(joined(names)):
            return [whole]
        like = [self._buildings[run] for run in runs if run in self._buildings]
        initials = "".join(word[0] for word in names if word not in ("OF", "THE"))
        if len(names) > 1 and initials in self._buildings:
            like.append(self._buildings[initials])
        for word in (*names, joined(names)):
            like += self._like_word(word) if len(word) > 1 and word not in _BUILDING_WORDS else ()
        return list(dict.fromkeys(like))

    def _buildings_like(self, word: str) -> list[str]:
        like = [building for name, building in self._buildings.items() if is_like(word, name)]
        return like + self._with_word.get(word, [])

    def _by_description(self, building: str, words: Sequence[str]) -> list[Room]:
        """The rooms that a bare building may mean: all, or the largest for an auditorium."""
        rooms = [room for _, room in self._by_building[building]]
        if rooms and _LARGE_ROOM_WORDS.intersection(words):
            most = max(room.room_capacity for room in rooms)
            return [room for room in rooms if room.room_capacity > most / 2]
        own = [word for word in words if word not in _BUILDING_WORDS]
        is_alone = len(own) == 1 or self._buildings.get(joined(words)) == building
        starts = (joined(words[:last]) for last in range(1, len(words)))
        is_within = building in map(self._buildings.get, starts)
        return (
            rooms if is_alone or (is_within and not any(map(_OPEN_AREA.fullmatch, words))) else []
        )


class Twins:
    """Finds the rooms of the same number, in a building whose name is like a room's own."""

    def __init__(self, rooms: Iterable[Room], uses: Mapping[str, int]) -> None:
        """`uses` counts the classes of each building, since a misspelling is the rarer."""
        self._uses, self._listed, self._by_number = uses, set[str](), defaultdict(list)
        for room in rooms:
            self._by_number[_as_digits(room.room)].append(room)
            self._listed |= {room.building} if room.listed else set()

    def of(self, room: Room) -> list[Room]:
        return [each for each in self._by_number[_as_digits(room.room)] if self._may_be(room, each)]

    def _may_be(self, room: Room, other: Room) -> bool:
        own, theirs = (match_key(each.building).replace("-", "") for each in (room, other))
        if own == theirs:
            is_misspelt = not room.room.isdigit() and (other.listed or other.room.isdigit())
            return is_misspelt or (not room.id_prefix and bool(other.id_prefix))
        is_rarer = other.listed or 2 * self._uses[room.building] <= self._uses[other.building]
        if not own or room.building in self._listed or not is_rarer:
            return not own
        has_its_digits = _NUMBER.findall(own) == _NUMBER.findall(theirs)  # `B1` is not `B2`
        looks_alike = own.translate(LOOK_ALIKES) == theirs.translate(LOOK_ALIKES)
        return looks_alike or (has_its_digits and is_like(own, theirs))


def _as_digits(number: str) -> str:
    """A room's number, with letters that are mistyped for digits read as those digits."""
    return match_key(match_key(number).translate(LOOK_ALIKES) if has_digit(number) else number)


def _is_like_number(typed: str, number: str) -> bool:
    """Whether a number may be a slip for another: `101A`, `1O1`, `110` or `1011`, but not `102`."""
    if typed.translate(LOOK_ALIKES) == number.translate(LOOK_ALIKES):
        return True
    ours, theirs = _NUMBER.findall(number), _NUMBER.findall(typed)
    if not ours or theirs == ours[-1:] or "".join(theirs) == "".join(ours):
        return bool(ours)
    short, long = sorted((typed, number), key=len)
    slips = {long[:at] + long[at + 1 :] for at in range(len(long))} if len(short) > 1 else set()
    swaps = {long[:at] + long[at + 1] + long[at] + long[at + 2 :] for at in range(len(long) - 1)}
    return short in slips or short in swaps
