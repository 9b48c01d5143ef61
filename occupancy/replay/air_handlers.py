"""Groups a campus's rooms by the air handler that serves them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.energy import EnergySettings
from occupancy.campus.settings.plant import ZoneSettings
from occupancy.replay.clocks import TimeClock, time_clock


class AirHandler(NamedTuple):
    """A zone, or else the rooms of one building that have none."""

    name: str
    rooms: list[Room]
    zone: ZoneSettings | None
    """The zone's settings; None for rooms that have no zone."""
    plant: EnergySettings
    clock: TimeClock

    @property
    def run_settings(self) -> ZoneSettings | None:
        """The zone's settings, if Roomcast's run times take the time clock's place."""
        zone = self.zone
        return zone if zone and (zone.schedule or zone.stop_when_vacant) else None


def air_handlers(timetable: Timetable, days: Sequence[dt.date]) -> list[AirHandler]:
    """A campus's air handlers, each with its time clock on some days."""
    campus, directory = timetable.campus, timetable.directory
    clocks: dict[object, TimeClock] = {}

    def handler(name: str, rooms: list[Room], zone: ZoneSettings | None) -> AirHandler:
        plant, own = campus.energy.for_zone(zone), frozenset(map(timetable.policies.own, rooms))
        key = plant.fan_hours, plant.weekend_fan_hours, plant.break_fan_hours, own
        if key not in clocks:
            clocks[key] = time_clock(timetable, plant, own, days)
        return AirHandler(name, rooms, zone, plant, clocks[key])

    zones = {  # a room whose move is held is counted once, where it was
        name: [room for room in rooms if room == timetable.rooms[room.room_id]]
        for name, rooms in directory.zones().items()
    }
    others = defaultdict(list)
    zoned = {room.room_id for rooms in zones.values() for room in rooms}
    for room in directory.separate_rooms:
        if room.room_id not in zoned:
            others[f"{room.building} (no zone)".strip()].append(room)
    return [
        *(handler(name, rooms, campus.zone_settings(name)) for name, rooms in zones.items()),
        *(handler(name, rooms, None) for name, rooms in others.items()),
    ]
