"""One id and one description for each room, however the files spell it."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd

from occupancy.arrays import Ints
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.vocabulary import term_order
from occupancy.errors import BadInput
from occupancy.meeting import MAX_PEOPLE
from occupancy.names import match_key, slug
from training.inputs.tables.categories import distinct, texts
from training.inputs.tables.cells.places import split_place

SPARE_SEATS = 1.2
"""Estimated seats are this many times the most that a room is known to have held."""
UNKNOWN_ROOM_SEATS = 60
_MIN_KNOWN_USES = 10
_FACTS = ("room_capacity", "area_ft2", "weekly_hours", "avg_enrollment")
_LISTED_FACTS = ("design_outdoor_air_cfm", "minimum_outdoor_air_cfm", "fixed_headcount")
_WORDS = ("campus", "zone", "space_type")


class RoomsListedTwice(BadInput):
    def __init__(self, room_ids: list[str], ways: Iterable[str]) -> None:
        super().__init__(
            f"The room list has {room_ids[0]} twice: {' and '.join(sorted(ways)[:2])}. Keep one "
            "row. If they are two rooms that an alias or a renaming made one, take any alias out, "
            "and import the list by itself with --force."
        )
        self.room_ids = room_ids


class RoomRegister:
    """The campus's rooms, as a command's tables add to them and describe them.

    A room list outranks other files, even later ones. These outrank what they said before.
    """

    def __init__(self, tables: list[pd.DataFrame], timetable: Timetable) -> None:
        self._timetable, stored = timetable, timetable.rooms
        self.rooms = dict(stored)
        self.named: set[str] = set()
        wholes = timetable.directory.parts.items()
        self._inherited = {part: stored[whole].zone for whole, parts in wholes for part in parts}
        ids = timetable.former_ids | {room_id: room_id for room_id in stored}
        self._ids = {match_key(name): now for name, now in ids.items() if now in stored}
        aliases = timetable.campus.room_aliases.items()
        self._aliases = {match_key(alias): name for name, others in aliases for alias in others}
        self._spellings: dict[str, tuple[str, ...]] = {}
        campuses = defaultdict(set)
        places = [(room.campus, room.building, room.room) for room in stored.values()]
        for table in tables:
            found, _ = distinct(table, ["campus", "building", "room", "campus_of_room"])
            places += [place[:3] for place in found if place[3]]
            self._spellings |= {match_key(slug(*place[1:3])): place[1:3] for place in found}
        for campus, *names in places:
            if campus:
                campuses[match_key(slug(*names))].add(match_key(campus))
        self._shared = {key for key, each in campuses.items() if len(each) > 1}

    def identify(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with a `room_id`. Rooms that are not yet known are added."""
        places, codes = distinct(table, ["campus", "building", "room"])
        return table.assign(room_id=texts([self._id(*place) for place in places], codes))

    def find(self, table: pd.DataFrame, keeps_unknown: bool = False) -> pd.DataFrame:
        """The table with a `room_id`, for rows that must add no room. An unknown one is empty."""
        places, codes = distinct(table, ["campus", "building", "room"])
        names = [self._name(*place)[0] if place[2] else "" for place in places]
        ids = [self._ids.get(match_key(name), name if keeps_unknown else "") for name in names]
        if not keeps_unknown:
            self.named |= set(ids) - {""}
        return table.assign(room_id=texts(ids, codes))

    def _name(self, campus: str, building: str, room: str) -> tuple[str, str, str]:
        """The id that a place would have, with its building and room, once aliases are followed."""
        if target := self._aliases.get(match_key(slug(building, room))):
            building, room = self._spellings.get(
                match_key(target), slug(target).rpartition("-")[::2]
            )
        name = slug(building, room)
        return slug(campus, name) if match_key(name) in self._shared else name, building, room

    def _id(self, campus: str, building: str, room: str) -> str:
        if not room:
            return ""
        name, building, room = self._name(campus, building, room)
        room_id = self._ids.setdefault(match_key(name), name)
        if room_id not in self.rooms:
            self.rooms[room_id] = Room(room_id, building, room, 0, seats_estimated=True)
        self.named.add(room_id)
        return room_id

    def namesakes(self, room_id: str) -> list[str]:
        """The rooms that a row may mean: several, if it names no campus and needs one."""
        key = match_key(room_id)
        if key not in self._shared:
            return [room_id]
        return [i for i, r in self.rooms.items() if match_key(slug(r.building, r.room)) == key]

    def identify_listed(self, listed: pd.DataFrame) -> pd.DataFrame:
        """A room list with a `room_id`. One that matches none of the rooms in use is an error."""
        in_use = set(self.named)
        listed = self._with_buildings(listed)
        if self.rooms.keys().isdisjoint(self.find(listed, keeps_unknown=True)["room_id"]):
            listed = self._by_whole_ids(listed)
        listed = self.identify(listed)
        self._refuse_repeats(listed)
        needs_classes = listed["room_id"][listed["fixed_headcount"] < 0]
        if in_use and len(needs_classes) and in_use.isdisjoint(self._with_parts(listed["room_id"])):
            own, others = (", ".join(sorted(set(ids))[:3]) for ids in (needs_classes, in_use))
            raise BadInput(
                f"The room list matches no room in use: it has {own}, where the other files have "
                f"{others}. Give the buildings' other names under [aliases] in campus.toml, or "
                "name its `building` and `room` under [columns]."
            )
        return listed

    def _refuse_repeats(self, listed: pd.DataFrame) -> None:
        """A room in two zones would run only one's fans. One under two names may be two rooms."""
        ways: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        rows, _ = distinct(listed, ["room_id", "zone", "building", "room"])
        for room_id, zone, *place in rows:
            for how, name in (("in", zone), ("as", slug(*place))):
                if name:
                    ways[room_id, how][match_key(name)] = f"{how} {name}"
        if twice := [(room_id, own) for (room_id, _), own in ways.items() if len(own) > 1]:
            raise RoomsListedTwice([room_id for room_id, _ in twice], twice[0][1].values())

    def _with_parts(self, room_ids: Iterable[str]) -> set[str]:
        parts = replace(self._timetable, rooms=self.rooms).directory.parts
        return {each for room_id in room_ids for each in (room_id, *parts.get(room_id, ()))}

    def _by_whole_ids(self, listed: pd.DataFrame) -> pd.DataFrame:
        """The list with its rooms split, where it gives each one's whole id beside its building."""
        known = {_run_together(room.room_id): room for room in self.rooms.values()}
        places, codes = distinct(listed, ["building", "room"])
        uses = Counter(_run_together(room) for _, room in places)
        if known.keys().isdisjoint(uses) or max(uses.values()) > 1:
            return listed
        rooms = [known.get(_run_together(room)) for _, room in places]
        full = [
            (room.building, room.room) if room else split_place(place[1])
            for room, place in zip(rooms, places, strict=True)
        ]
        return _with_places(listed, full, codes)

    def _with_buildings(self, listed: pd.DataFrame) -> pd.DataFrame:
        """The list with a blank building filled in, where just one room in use has that number."""
        numbers = {r: match_key(re.sub(r"-0+$", "", r.room)) for r in self.rooms.values()}
        uses = Counter(numbers.values())
        only = {key: (r.building, r.room) for r, key in numbers.items() if uses[key] == 1}
        places, codes = distinct(listed, ["building", "room"])
        full = [place if place[0] else only.get(match_key(place[1]), place) for place in places]
        return _with_places(listed, full, codes)

    def describe(self, table: pd.DataFrame, is_room_list: bool = False) -> None:
        """Take what rows say of their rooms: the latest term's word, and its largest number."""
        table = table[table["room_id"] != ""]
        terms = np.array([term_order(term) for term in table["term"].cat.categories], int)
        table = table.assign(order=terms[table["term"].cat.codes])
        if is_room_list:
            self._reset_listed_facts(table)
        for field in (*_FACTS, *_WORDS, *((*_LISTED_FACTS, "bms_point") if is_room_list else ())):
            lowest = -1 if field == "fixed_headcount" else 0
            is_text = field in (*_WORDS, "bms_point")
            known = table[field] != "" if is_text else table[field] > lowest
            if field == "campus":
                known &= table["campus_of_room"]
            if known.any():
                rows = table.loc[known, ["room_id", "order", field]].drop_duplicates()
                rows = rows.sort_values(["order", field]).drop_duplicates("room_id", keep="last")
                for room_id, value in zip(rows["room_id"], rows[field].tolist(), strict=True):
                    if not is_room_list and _was_listed(self.rooms[room_id], field):
                        continue
                    change = {field: value}
                    if field == "room_capacity":
                        change["seats_estimated"] = False
                    self.rooms[room_id] = replace(self.rooms[room_id], **change)

    def _reset_listed_facts(self, table: pd.DataFrame) -> None:
        """Mark the listed rooms, and clear the facts that last only while a list gives them.

        A part's zone is cleared too if it was its whole's, so that it is inherited afresh.
        """
        listed = set(table["room_id"])
        for room_id, room in self.rooms.items():
            zone = "" if self._inherited.get(room_id) == room.zone else room.zone
            room = replace(room, fixed_headcount=None, minimum_outdoor_air_cfm=0.0, bms_point="")
            self.rooms[room_id] = replace(room, listed=room_id in listed, zone=zone)

    def estimate_seats(self, uses: pd.DataFrame, may_fall: Container[str]) -> None:
        """Estimate the seats that no file gives, from each room's most people and its caps.

        A cap far above any class says little, and so does a sum of caps. A room with few classes
        and a booking of unknown size is taken as a large one. Only the rooms in `may_fall` can get
        a lower estimate than before, and never under the most people that they have had.
        """
        figures = ["people", "enrollment_cap", "largest_cap"]
        most = uses.groupby("room_id", observed=True)[figures].max()
        held = {i: (n, largest if n > 0 else cap) for i, n, cap, largest in most.itertuples()}
        sizes = [room.room_capacity for room in self.rooms.values() if room.room_capacity]
        large = ceil(np.percentile([*sizes, *filter(None, most["people"]), UNKNOWN_ROOM_SEATS], 90))
        is_unknown = (uses["people"] <= 0) & (uses["enrollment_cap"] <= 0) & uses["is_booked"]
        known = uses["room_id"][~is_unknown].value_counts()
        unsized = {i for i in uses["room_id"][is_unknown].unique() if known[i] < _MIN_KNOWN_USES}
        for room_id, room in self.rooms.items():
            if room.seats_estimated:
                people, cap = held.get(room_id, (0, 0))
                most_people = max(int(people), room.most_people or room.room_capacity)
                lowest = most_people if people and room_id in may_fall else room.room_capacity
                people = max(people, 2 * room.avg_enrollment, room.fixed_headcount or 0)
                people = max(people, min(cap, 2 * people + 10)) if people else cap
                seats = max(ceil(SPARE_SEATS * people), lowest) or large
                seats = max(seats, large) if room_id in unsized else seats
                self.rooms[room_id] = replace(
                    room, room_capacity=min(seats, MAX_PEOPLE), most_people=most_people
                )


def _with_places(table: pd.DataFrame, places: Sequence[Sequence[str]], codes: Ints) -> pd.DataFrame:
    buildings, rooms = (texts([place[at] for place in places], codes) for at in (0, 1))
    return table.assign(building=buildings, room=rooms)


def _run_together(name: str) -> str:
    """A key that is the same for `ZZ2.25` and `ZZ-2-25`."""
    return re.sub(r"(?<=\D)-|-(?=\D)", "", match_key(name))


def _was_listed(room: Room, field: str) -> bool:
    """Whether a room list gave this fact of a room."""
    is_known = not room.seats_estimated if field == "room_capacity" else getattr(room, field)
    return room.listed and bool(is_known)
