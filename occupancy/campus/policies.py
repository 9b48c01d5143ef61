"""The margins and hours that hold for each room: the campus's, a period's, and then its own."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator

from occupancy.caching import cache_of
from occupancy.campus.clock import minute_ranges
from occupancy.campus.directory import Directory, near
from occupancy.campus.moments import ONE_DAY
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.settings.policy import Policy, given_in
from occupancy.campus.settings.values import Table
from occupancy.names import match_key

Own = tuple[int, ...]
"""The positions among `[[policies]]` of those that name a room."""


class Policies:
    def __init__(self, campus: CampusSettings, directory: Directory) -> None:
        self._campus, self._directory = campus, directory
        self._naming: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, policy in enumerate(campus.policies):
            places = [("building", campus.building(name)) for name in policy.buildings]
            places += [("zone", name) for name in policy.zones]
            for room in filter(None, map(directory.room, policy.rooms)):
                parts = directory.parts.get(room.room_id, ())
                places += [("room", room_id) for room_id in (room.room_id, *parts)]
            for kind, name in places:
                self._naming[kind, match_key(name)].append(at)
        self._layered = cache_of(self._with_layers)
        self._minutes = cache_of(self._open_minutes, 1 << 14)
        self._lowest = cache_of(self._lowest_multiplier)

    def of(self, room: Room) -> Policy:
        """A room's policy outside the periods. Only its hours can differ within one."""
        return self.usual(self.own(room))

    def usual(self, own: Own) -> Policy:
        return self._layered((), own)

    def own(self, room: Room) -> Own:
        if not self._naming:
            return ()
        places = {"building": room.building, "zone": room.zone, "room": room.room_id}
        named = (self._naming.get((kind, match_key(name)), ()) for kind, name in places.items())
        return tuple(sorted({at for each in named for at in each}))

    def open_minutes(self, room: Room, day: dt.date) -> list[range]:
        """The minutes of a day in which a room may be in informal use, unless the day is closed."""
        return self._minutes(self.own(room), day)

    def lowest_multiplier(self, room_id: str) -> float:
        """The lowest safety multiplier of the rooms that a booking under this id puts people in."""
        return self._lowest(room_id)

    def unknown_names(self) -> Iterator[str]:
        """A sentence for each name in `[[policies]]` or `[trial]` that stands for no room."""
        directory, trial = self._directory, self._campus.trial
        room_ids = {room.room_id for room in directory.by_name.values()}
        policies = enumerate(self._campus.policies, 1)
        named = [(f"policy {number}", p.buildings, p.zones, p.rooms) for number, p in policies]
        named += [("trial", trial.buildings, (), ())] if trial else []
        for table, buildings, zones, rooms in named:
            for kind, names, find, known in (
                ("building", buildings, directory.building, directory.buildings()),
                ("zone", zones, directory.zone, directory.zones()),
                ("room", rooms, directory.room, room_ids),
            ):
                for name in (name for name in names if not find(name)):
                    like = " or ".join(near(name, known) or near(name, known, cutoff=0))
                    cure = f"Did you mean {like}?" if like else "Import the room list with it."
                    yield f'{table}: there is no {kind} "{name[:80]}". {cure}'

    def on(self, own: Own, day: dt.date) -> Policy:
        """The policy of some rooms on a day."""
        return self._layered(tuple(self._campus.periods_on(day)), own)

    def _lowest_multiplier(self, room_id: str) -> float:
        ids = self._directory.filled_by(room_id) if self._naming else ()
        own = (self.of(room).safety_multiplier for room in map(self._directory.room, ids) if room)
        return float(min(own, default=self._campus.safety_multiplier))

    def _with_layers(self, periods: tuple[str, ...], own: Own) -> Policy:
        campus = self._campus
        layers: list[Table] = [campus, *(campus.periods[name] for name in periods)]
        layers += (campus.policies[at] for at in own)
        return Policy.model_validate({k: v for each in layers for k, v in given_in(each).items()})

    def _open_minutes(self, own: Own, day: dt.date) -> list[range]:
        days = (day, day - ONE_DAY)
        return minute_ranges(*(self.on(own, d).hours(self._campus.is_weekend(d)) for d in days))
