"""Matches every place in a file or feed, such as `Science Hall, Rooms 101 & 102`, to rooms."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple, TypeVar

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from training.inputs.places.near_misses import NearMisses, Twins
from training.inputs.places.words import (
    Word,
    has_digit,
    joined,
    key_of,
    parts_of,
    shown_place,
    spelt_out,
    without_links,
    words_of,
)
from training.inputs.report import UnknownPlace
from training.inputs.tables.cells.places import decided_half, is_nowhere

_MAX_NAME_WORDS, _MAX_NUMBER_WORDS = 12, 4
_FEW_CLASSES = 2
_RANGE = re.compile(r"(\d{2,5}) ?(?:[-\u2013]|to|thru|through) ?(\d{1,5})", re.IGNORECASE)
_STREET = re.compile(
    r"(?<=,) *\d+ (?:(?!and |or )[a-z.']+ ){1,2}(?:st|street|ave|avenue|rd|road|drive|blvd)\b",
    re.IGNORECASE,
)
_DESCRIBED = re.compile(r" - |: | ?[(\[]|, ")
_SEATS = re.compile(r"\(\d+\)")
"""Google's room names end with their seats."""
_VIDEO_CALL = re.compile(
    r"((microsoft|ms) )?teams( meeting)?|google meet|(cisco )?webex( meeting)?|skype( meeting)?",
    re.IGNORECASE,
)

Named = TypeVar("Named")
MayMean = Callable[[str], Sequence[str]]
"""Gives, for the id of a room that no room list has, the ids of the others that it may be."""


class PlaceMatch(NamedTuple):
    """The rooms that a place names, and those of its parts that name none."""

    room_ids: tuple[str, ...] = ()
    unknown: tuple[UnknownPlace, ...] = ()
    """With neither, the place is blank, online, or listed in `not_rooms`."""
    has_other_part: bool = False
    """Whether a part that is like no room's name stands beside its rooms."""

    @property
    def all_ids(self) -> tuple[str, ...]:
        """The rooms that it names or may mean."""
        return (*self.room_ids, *(each for place in self.unknown for each in place.may_mean))


class PlaceMatcher:
    """Finds the rooms that a place names, with `match`. All names are compared by `key_of`."""

    def __init__(self, timetable: Timetable) -> None:
        self._timetable, self.directory = timetable, timetable.directory
        self.rooms = timetable.rooms.values()
        self._not_rooms = set(map(key_of, timetable.campus.files.not_rooms))
        self.match = cache(self._match)

    @cached_property
    def _rooms(self) -> dict[str, list[Room]]:
        found: dict[str, list[Room]] = defaultdict(list)
        own_names = [(f"{r.building} {r.room}", r) for r in self.rooms]
        for name, room in (*self.directory.by_name.items(), *own_names):
            if room not in found[key := key_of(name)]:
                found[key].append(room)
        return found

    @cached_property
    def _in_building(self) -> dict[tuple[str, str], list[Room]]:
        found = defaultdict(list)
        for room in self.rooms:
            found[key_of(room.building), key_of(room.room)].append(room)
        return found

    @cached_property
    def _building_names(self) -> dict[str, str]:
        names = {room.building for room in self.rooms} - {""}
        buildings = {name: key_of(name) for name in sorted(names)}
        for name, aliases in self._timetable.campus.aliases.items():
            if key_of(name) in buildings.values():
                buildings |= dict.fromkeys(aliases, key_of(name))
        return buildings

    @cached_property
    def _buildings(self) -> dict[str, str]:
        return {key_of(name): building for name, building in self._building_names.items()}

    @cached_property
    def _near(self) -> NearMisses:
        return NearMisses(self.rooms, self._building_names, self._rooms)

    def room(self, place: str) -> Room | None:
        """The room that a place names alone, or with a description, as in `SCI 101 - Classroom`."""
        if room := self.directory.room(place):
            return room
        name, *rest = _DESCRIBED.split(place, maxsplit=1)
        is_described = rest and has_digit(name) and not has_digit(rest[0])
        found = self.match(place) if is_described and self.directory.room(name) else PlaceMatch()
        return self.directory.room(name) if len(found.room_ids) == 1 and not found.unknown else None

    def is_not_ours(self, place: str) -> bool:
        return bool(self._not_rooms) and key_of(place) in self._not_rooms

    def named_in(self, text: str) -> tuple[str, ...]:
        """The rooms whose names stand anywhere in a text, such as a title, in any order."""
        words = words_of(text)
        return _ids([*self._named_rooms(words)[0], *self._near.within(words)], but=())

    @cached_property
    def may_mean(self) -> MayMean:
        """`guesser_of_unlisted`, by the stored classes alone."""
        return self.guesser_of_unlisted(())

    def guesser_of_unlisted(self, taught_in: Iterable[str]) -> MayMean:
        """A function that finds which known rooms an unlisted room may be a misspelling of.

        `taught_in` has the room of each class. A room that only bookings have used is matched like
        any place. A registrar seldom mistypes a room, so one of its rooms must have another's
        number or name in its own; or have few classes, and be a near miss for a listed room.
        """
        rooms, terms = self._timetable.rooms, self._timetable.terms.values()
        classes = Counter(room_id for room_id in taught_in if room_id in rooms)
        twins = Twins(rooms.values(), Counter(rooms[i].building for i in classes.elements()))
        classes |= Counter(meeting.room_id for term in terms for meeting in term.meetings)
        classrooms = set(classes).union(*(term.covered_rooms for term in terms))

        def among(ids: Container[str]) -> PlaceMatcher:
            own = {i: room for i, room in rooms.items() if room.listed or i in ids}
            return PlaceMatcher(replace(self._timetable, rooms=own))

        busy = {room_id for room_id, count in classes.items() if count > _FEW_CLASSES}
        listed, well_known, known = among(()), among(busy), among(classrooms)

        def may_mean(room_id: str) -> Sequence[str]:
            room = rooms.get(room_id)
            if room is None or room.listed or room_id in self.directory.parts:
                return ()
            name = f"{room.building} {room.room}"
            if room_id not in classrooms:
                return known.match(name).all_ids
            found = (listed if room_id in busy else well_known).match(name)
            near = () if room_id in busy else found.all_ids
            meant = (*found.room_ids, *(i for i in near if found.room_ids or rooms[i].listed))
            alike = [*twins.of(room), *self.directory.building(room_id)]
            return _ids([*alike, *map(rooms.__getitem__, meant)], but=[room_id])

        return cache(may_mean)

    def _match(self, place: str, other_name: str = "") -> PlaceMatch:
        """The place's rooms. `other_name` is tried if the first name gives none."""
        if room := self.directory.room(place) or self.directory.room(other_name):
            return PlaceMatch((room.room_id,))
        place = without_links(place)
        if self.is_not_ours(place):
            return PlaceMatch()
        found = self._scan(_STREET.sub("", place))
        if not found.room_ids and _STREET.search(place):  # some buildings go by their address
            found = self._scan(place)
        if found.room_ids or not other_name:
            return found
        other = self.match(other_name)
        unknown = found.unknown + other.unknown
        return other if other.room_ids or not unknown else _as_one(unknown[0].name, unknown)

    def _scan(self, place: str) -> PlaceMatch:
        without_seats = _SEATS.sub("", place)
        text = spelt_out(without_seats if has_digit(without_seats) else place)
        words, parts = words_of(text), parts_of(text)
        rooms, used = self._named_rooms(words)
        room_ids = _ids(rooms, but=())
        buildings = self._near.buildings_in([word.text for word in words])
        buildings += [key_of(room.building) for room in rooms]

        matched_parts = {words[at].part for at in used}
        unmatched = self._other_parts(words, parts, matched_parts)
        numbered = {part for part, texts in unmatched.items() if any(map(has_digit, texts))}
        unknown = []
        for part, texts in unmatched.items():
            near = self._near.of(texts, buildings, is_whole=not rooms and numbered <= {part})
            unknown.append(UnknownPlace(shown_place(parts[part]), _ids(near, but=room_ids)))
        if not room_ids:
            within = self._near.within(words)
            typed = Counter(word.text for word in words)
            same = [room for room in within if _words_of_room(room) == typed]
            if len(same) == 1:  # its words in another order
                return PlaceMatch((same[0].room_id,))
            reordered = UnknownPlace("", _ids(within, but=()))
            return _as_one(shown_place(place), [reordered, *unknown]) if unknown else PlaceMatch()

        has_other_part = not all(each.may_mean for each in unknown)
        spare_numbers = [
            word.text
            for at, word in enumerate(words)
            if word.part in matched_parts and at not in used and has_digit(word.text)
        ]
        near = self._near.of(spare_numbers, buildings, is_whole=False)
        more = _ids([*near, *self._in_ranges(text, rooms)], but=room_ids)
        unknown.append(UnknownPlace(shown_place(place), more, beside=room_ids))
        near_misses = tuple(each for each in unknown if each.may_mean)
        return PlaceMatch(room_ids, near_misses, has_other_part)

    def _other_parts(
        self, words: Sequence[Word], parts: Sequence[str], matched: set[int]
    ) -> dict[int, list[str]]:
        """The words of each part that names no room, and is not known to be none.

        `TBA` counts as a blank where it stands beside a known building or room number.
        """
        found = {}
        for part, group in groupby(words, key=lambda word: word.part):
            text, texts = parts[part], [word.text for word in group]
            if (half := decided_half(text)) and self._is_building_or_number(key_of(half)):
                text, texts = half, [word.text for word in words_of(half)]
            if part not in matched and not self._is_no_room(text, texts):
                found[part] = texts
        return found

    def _is_building_or_number(self, key: str) -> bool:
        return bool(key) and (key in self._buildings or any(key == n for _, n in self._in_building))

    def _named_rooms(self, words: Sequence[Word]) -> tuple[list[Room], set[int]]:
        """The rooms that the words name, and the places of the words that were used.

        A number by itself is a room of the building before it, or else of the first one after.
        """
        rooms: list[Room] = []
        used: set[int] = set()
        named = list(_runs(words, self._buildings))
        buildings = {first: each for first, _, each in named}
        for first, last, found in _runs(words, self._rooms):
            is_numbered = any(has_digit(word.text) for word in words[first:last])
            if is_numbered or _is_a_part(words, first, last):
                rooms += found
                used.update(range(first, last))
                buildings[first] = key_of(found[0].building)
                if last - first > 2 and words[last - 1].part != words[last - 2].part:
                    # `SCI 101 - A talk` may be in 101A, or in 101.
                    rooms += self._rooms.get(joined(w.text for w in words[first : last - 1]), [])
        building = buildings[min(buildings)] if buildings else ""
        apart = [each for first, last, each in named if _is_a_part(words, first, last)]
        for at in range(len(words)):
            building = buildings.get(at, building)
            if at in used or self._follows_another_name(words, at, used):
                continue
            for last in range(min(at + _MAX_NUMBER_WORDS, len(words)), at, -1):
                number = joined(each.text for each in words[at:last])
                found = self._in_building.get((building, number), []) if has_digit(number) else []
                if not found and apart and _is_a_part(words, at, last):  # as in `Lobby [K2]`
                    found = self._in_building.get((apart[0], number), [])
                if found:
                    rooms += found
                    used.update(range(at, last))
                    break
        found_in = {key_of(room.building) for room in rooms}
        whole = (
            range(*run) for *run, each in named if each in found_in and _is_a_part(words, *run)
        )
        return rooms, used.union(*whole)

    def _follows_another_name(self, words: Sequence[Word], at: int, used: set[int]) -> bool:
        """Whether a word follows an unknown name: in `SCI 101, Gym 102`, 102 is not in SCI."""
        nearby = words[max(at - _MAX_NAME_WORDS, 0) : at]
        before = [word for word in nearby if word.part == words[at].part]
        return bool(before) and at - 1 not in used and not any(_runs(before, self._buildings))

    def _is_no_room(self, part: str, words: Sequence[str]) -> bool:
        """Whether a part is online or the like, or is, or lies in, one of `not_rooms`."""
        if is_nowhere(part) or _VIDEO_CALL.fullmatch(part.strip()):
            return True
        if joined(words) in self._not_rooms:
            return True
        starts = {joined(words[:last]) for last in range(1, min(len(words), _MAX_NAME_WORDS))}
        return any(start not in self._buildings for start in starts & self._not_rooms)

    def _in_ranges(self, text: str, rooms: Sequence[Room]) -> Iterator[Room]:
        """The rooms within a range of numbers: `SCI 101-103` may mean 102 as well."""
        for first, last in _RANGE.findall(text):
            ends = {int(first), int(first[: -len(last)] + last)}  # as in `101-4`
            for building in {room.building for room in rooms if room.room == first}:
                for room in self.directory.building(building):
                    if room.room.isdecimal() and min(ends) <= int(room.room) <= max(ends):
                        yield room


def _runs(words: Sequence[Word], names: Mapping[str, Named]) -> Iterator[tuple[int, int, Named]]:
    """Each longest run of words that is one of the names: its start, its end and what it names."""
    first = 0
    while first < len(words):
        for last in range(min(first + _MAX_NAME_WORDS, len(words)), first, -1):
            if found := names.get(joined(word.text for word in words[first:last])):
                yield first, last, found
                first = last - 1
                break
        first += 1


def _words_of_room(room: Room) -> Counter[str]:
    return Counter(word.text for word in words_of(f"{room.building} {room.room}"))


def _is_a_part(words: Sequence[Word], first: int, last: int) -> bool:
    """Whether a run is a whole part. A room called `Library` is not `Law Library`."""
    starts = first == 0 or words[first - 1].part != words[first].part
    return starts and (last == len(words) or words[last].part != words[last - 1].part)


def _as_one(name: str, parts: Sequence[UnknownPlace]) -> PlaceMatch:
    """One unknown place made of all its parts, so that one alias settles it."""
    may_mean = dict.fromkeys(room_id for part in parts for room_id in part.may_mean)
    return PlaceMatch((), (UnknownPlace(name, tuple(may_mean)),))


def _ids(rooms: Sequence[Room], but: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(room.room_id for room in rooms if room.room_id not in but))
